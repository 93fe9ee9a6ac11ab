package plugin

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"bdx/models"
)

// The limits on a manifest. They keep its review short enough to be read.
const (
	maxManifest  = 16 << 10
	maxArtifacts = 10
	maxLine      = 200
)

var (
	manifestName = regexp.MustCompile(`(?i)^plugin\.ya?ml$`)
	validName    = regexp.MustCompile(`^[a-z][a-z0-9-]{0,31}$`)
	validVersion = regexp.MustCompile(`^v?[0-9][0-9a-z.+-]{0,31}$`)
	variableName = regexp.MustCompile(`^[A-Z_][A-Z0-9_]*$`)
	ownVariable  = regexp.MustCompile(`^(BDX|BEADS)_`)
	unknownField = regexp.MustCompile(`field (.+) not found in type \S+`)
)

// manifest returns the source's manifest, tidied and checked.
func (s source) manifest() (m models.Manifest, err error) {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(s)), func(name string) bool { return !manifestName.MatchString(name) })
	if len(names) != 1 {
		return m, fmt.Errorf("it must hold one plugin.yaml, and holds %d", len(names))
	}
	if len(s[names[0]].data) > maxManifest {
		return m, fmt.Errorf("%s is larger than %d KiB", names[0], maxManifest>>10)
	}
	if err = decode(s[names[0]].data, &m); err == nil {
		err = s.check(&m)
	}
	if err != nil {
		return m, fmt.Errorf("%s: %w", names[0], err)
	}
	return m, nil
}

func decode(text []byte, m *models.Manifest) error {
	documents := yaml.NewDecoder(bytes.NewReader(text))
	documents.KnownFields(true)
	err := documents.Decode(m)
	if mistakes, ok := errors.AsType[*yaml.TypeError](err); ok {
		return errors.New(unknownField.ReplaceAllString(mistakes.Errors[0], `there is no key "$1"`))
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	var second any
	if err := documents.Decode(&second); second != nil || err != nil && !errors.Is(err, io.EOF) {
		return errors.New("it holds more than one YAML document")
	}
	return nil
}

func (s source) check(m *models.Manifest) error {
	m.Capabilities, m.Dependencies = foldAll(m.Capabilities), foldAll(m.Dependencies)
	problems := []error{checkName("name", &m.Name), checkLine("description", &m.Description)}
	if m.Version = models.FoldName(m.Version); !validVersion.MatchString(m.Version) {
		problems = append(problems, fmt.Errorf("version must look like 1.0.0, not %.40q", m.Version))
	}
	for _, name := range m.Capabilities {
		if !slices.Contains(models.PluginCapabilities, name) {
			problems = append(problems, fmt.Errorf("there is no capability %.40q; choose from %s", name, strings.Join(models.PluginCapabilities, ", ")))
		}
	}
	for _, name := range m.Dependencies {
		problems = append(problems, checkName("a dependency", &name))
	}
	if len(m.Artifacts) == 0 || len(m.Artifacts) > maxArtifacts {
		return errors.Join(append(problems, fmt.Errorf("artifacts must list 1 to %d things", maxArtifacts))...)
	}
	for i := range m.Artifacts {
		a := &m.Artifacts[i]
		err := s.checkArtifact(a)
		if _, repeated := (models.Manifest{Artifacts: m.Artifacts[:i]}).Artifact(a.Kind, a.Name); repeated {
			err = fmt.Errorf("there is already a %s named %s", a.Kind, a.Name)
		}
		if err != nil {
			problems = append(problems, fmt.Errorf("artifact %d: %w", i+1, err))
		}
	}
	return errors.Join(problems...)
}

func (s source) checkArtifact(a *models.Artifact) error {
	a.Kind = models.ArtifactKind(models.FoldName(string(a.Kind)))
	if a.Lane = models.Lanes[a.Kind]; a.Lane == "" {
		return fmt.Errorf("kind must be command, panel or provider, not %.40q", a.Kind)
	}
	if err := errors.Join(checkName("name", &a.Name), checkLine("summary", &a.Summary)); err != nil {
		return err
	}
	switch {
	case a.Text != "" && (a.Kind != models.ArtifactCommand || !validName.MatchString(strings.ToLower(a.Text))):
		return errors.New("only a command has text, which is one word, such as QUESTION")
	case a.Kind == models.ArtifactProvider:
		return s.checkProvider(a)
	case len(a.Run)+len(a.Env) > 0:
		return errors.New("only a provider has run and env")
	}
	a.File = path.Clean(strings.ReplaceAll(a.File, `\`, "/"))
	f, ok := s[a.File]
	switch {
	case !ok:
		return fmt.Errorf("file must name a file in the folder, and there is no %.80q", a.File)
	case a.Kind == models.ArtifactCommand && !bytes.HasPrefix(f.data, []byte("\x00asm")):
		return fmt.Errorf("%q is not a WebAssembly module", a.File)
	}
	return nil
}

func (s source) checkProvider(a *models.Artifact) error {
	if len(a.Run) == 0 || a.File != "" {
		return errors.New("a provider has no file; it needs run, such as [node, ./agent.js]")
	}
	for i, word := range a.Run {
		// The agent starts in a clone, where any other relative path would name unreviewed code.
		f, ours := s[path.Clean(word)]
		switch marked := strings.HasPrefix(word, "./"); {
		case marked && !ours, i == 0 && !ours && strings.Contains(word, "/") && !path.IsAbs(word):
			return fmt.Errorf("run names %.80q, which is not a file in the folder", word)
		case ours && !marked:
			return fmt.Errorf("in run, write the plugin's own file as %q", "./"+word)
		case ours && i == 0 && !f.executable:
			return fmt.Errorf("%q is not executable", word)
		}
	}
	for _, name := range a.Env {
		if !variableName.MatchString(name) || ownVariable.MatchString(name) {
			return fmt.Errorf("env must name variables, and none of bdx's or bd's own; %.40q will not do", name)
		}
	}
	return nil
}

func checkName(what string, name *string) error {
	if *name = models.FoldName(*name); !validName.MatchString(*name) {
		return fmt.Errorf("%s must be a letter and then up to 31 letters, digits or hyphens, not %.40q", what, *name)
	}
	return nil
}

// checkLine makes one visible line of text, so that it cannot pass for another
// part of the review.
func checkLine(what string, text *string) error {
	*text = strings.Join(strings.FieldsFunc(*text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " ")
	if len([]rune(*text)) > maxLine {
		return fmt.Errorf("%s is longer than %d characters", what, maxLine)
	}
	return nil
}

// foldAll returns names in lower case, sorted, without repeats, and never nil.
func foldAll(names []string) []string {
	folded := []string{}
	for _, name := range names {
		folded = append(folded, models.FoldName(name))
	}
	slices.Sort(folded)
	return slices.Compact(folded)
}
