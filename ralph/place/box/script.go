package box

import (
	_ "embed"
	"errors"
	"fmt"
	"strings"

	"git-dex/gitx/config"
	"git-dex/ralph/place"
)

//go:embed wrapper.sh
var wrapper string

// bootstrap is all that the engine's command line shows. The shell's read takes no byte past the line.
const bootstrap = `IFS= read -r dex_script && eval "$dex_script"`

// script returns the one line that makes the bootstrap run the call.
func (c *call) script(inputSize int64) (string, error) {
	if len(c.Argv) == 0 {
		return "", errors.New("the command is empty")
	}
	exports, err := exports(c.Command)
	if err != nil {
		return "", err
	}
	enter := ":"
	if c.Dir != "" {
		enter = "cd -- " + shellPath(c.Dir)
	}
	for _, dir := range append([]string{c.Temp}, c.Access.Writable...) {
		if dir != "" {
			enter = fmt.Sprintf("[ -e %[1]s ] || (umask 077; mkdir -p -- %[1]s)\n%s", shellPath(dir), enter)
		}
	}
	text := fmt.Sprintf("dex_mark=%s dex_call=%s dex_root=%s dex_size=%d\ndex_enter() {\n%s\n}\ndex_export() {\n:\n%s}\nset -- %s\n%s",
		c.mark, randomName(16), quote(c.root), inputSize, enter, exports, quoteAll(c.Argv), wrapper)
	if strings.ContainsRune(text, 0) {
		return "", errors.New("an argument or an environment variable holds a NUL byte")
	}
	return `dex_nl=$(printf '\n.'); dex_nl=${dex_nl%.}; eval ` + strings.ReplaceAll(quote(text), "\n", `'"$dex_nl"'`) + "\n", nil
}

func exports(command place.Command) (string, error) {
	var lines strings.Builder
	for _, change := range command.Env {
		switch name, value, set := strings.Cut(change, "="); {
		case !config.IsVariableName(name):
			return "", fmt.Errorf("a box cannot set a variable named %q", name)
		case set:
			fmt.Fprintf(&lines, "export %s=%s\n", name, quote(value))
		default:
			fmt.Fprintf(&lines, "unset %s\n", name)
		}
	}
	if command.Temp != "" {
		fmt.Fprintf(&lines, "export TMPDIR=%s\n", shellPath(command.Temp))
	}
	if len(command.PathFirst) > 0 {
		fmt.Fprintf(&lines, "export PATH=%s:\"$PATH\"\n", quote(strings.Join(command.PathFirst, ":")))
	}
	return lines.String(), nil
}

// quote makes one shell word of any text.
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func quoteAll(argv []string) string {
	quoted := make([]string, len(argv))
	for i, word := range argv {
		quoted[i] = quote(word)
	}
	return strings.Join(quoted, " ")
}

// shellPath quotes a path, in which a leading "~/" is the machine's home directory.
func shellPath(path string) string {
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		return `"$HOME"/` + quote(rest)
	}
	return quote(path)
}
