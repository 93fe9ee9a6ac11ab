package ledger

import "syscall"

// diesWithUs ends bd when the thread that started it ends. One that outlived a
// crash could make its issue after the retry had looked for it.
var diesWithUs = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
