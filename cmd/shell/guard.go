package shell

import (
	"os"
	"os/exec"
	"runtime/debug"

	"github.com/charmbracelet/x/ansi"
)

// guardScript notes the terminal's settings, and puts them back when a crash report begins or the pipe closes unannounced.
const guardScript = `trap '' INT QUIT TERM TSTP TTOU
saved=$(stty -g) || exit
exec 4>&-
read -r word <&3
[ "$word" = dismissed ] || { stty "$saved"; printf %s "$1"; }`

// guardTerminal has another process restore the terminal if this one cannot:
// no deferred call runs after a panic in another goroutine, or a kill.
func guardTerminal() (dismiss func()) {
	watched, alive, err := os.Pipe()
	if err != nil {
		return func() {}
	}
	noted, noting, _ := os.Pipe()
	guard := exec.Command("sh", "-c", guardScript, "git-dex",
		ansi.ShowCursor+ansi.ResetModeBracketedPaste+ansi.ResetModifyOtherKeys+ansi.PopKittyKeyboard(1)+"\n")
	guard.Stdin, guard.Stdout, guard.ExtraFiles = os.Stdin, os.Stdout, []*os.File{watched, noting}
	_ = guard.Start() // Without it, every orderly end still restores the terminal.
	_, _ = watched.Close(), noting.Close()
	_, _ = noted.Read(make([]byte, 1))
	_ = noted.Close()
	_ = debug.SetCrashOutput(alive, debug.CrashOptions{})
	return func() {
		_ = debug.SetCrashOutput(nil, debug.CrashOptions{})
		_, _ = alive.WriteString("dismissed\n")
		_, _ = alive.Close(), guard.Wait()
	}
}
