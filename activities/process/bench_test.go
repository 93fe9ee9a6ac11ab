package process

import (
	"os/exec"
	"slices"
	"testing"
	"time"
)

// timed reports the median of what step measures, which leaves out its set-up.
func timed(b *testing.B, step func() time.Duration) {
	var all []time.Duration
	for b.Loop() {
		all = append(all, step())
	}
	slices.Sort(all)
	b.ReportMetric(float64(all[len(all)/2]), "ns/op")
}

func BenchmarkStart(b *testing.B) {
	plain := Spec{Argv: []string{"/bin/true"}}
	for name, spec := range map[string]Spec{"plain": plain, "sandboxed": confined(b, plain)} {
		b.Run(name+"/direct", func(b *testing.B) {
			timed(b, func() time.Duration {
				cmd, began := exec.Command(spec.Argv[0]), time.Now()
				must(0, spec.Policy.Start(cmd))
				defer func() { must(0, cmd.Wait()) }()
				return time.Since(began)
			})
		})
		b.Run(name+"/keeper", func(b *testing.B) {
			k := keepers(b)
			timed(b, func() time.Duration {
				time.Sleep(30 * time.Millisecond) // for the spare to load
				dir, began := b.TempDir(), time.Now()
				p := must(k.Start(b.Context(), dir, spec))
				defer func() { must(p.Wait(b.Context())) }()
				return time.Since(began)
			})
		})
	}
}

func BenchmarkStop(b *testing.B) {
	timed(b, func() time.Duration {
		p := start(b, shell("sleep 600 & sleep 600 & echo ready; wait"))
		awaitText(b, p, "ready")
		began := time.Now()
		must(p.Stop(b.Context(), Cancelled))
		return time.Since(began)
	})
}

func BenchmarkEcho(b *testing.B) {
	spec := shell("stty -icanon; echo ready; cat >/dev/null")
	spec.Terminal = &Size{Rows: 24, Cols: 80}
	p := start(b, spec)
	r, key := p.Output(b.Context(), Stdout, int64(len(awaitText(b, p, "ready\r\n")))), []byte("k")
	timed(b, func() time.Duration {
		began := time.Now()
		must(p.Write(key))
		must(r.Read(key))
		return time.Since(began)
	})
}
