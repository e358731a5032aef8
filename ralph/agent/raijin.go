package agent

import "git-dex/ralph/place"

// raijinScript passes the prompt and the answer through files. raijin takes a
// prompt only as an argument, runs its lines that start with "~~" and expands
// "@path", so that argument is fixed. Its own output is Markdown drawn for a terminal.
const raijinScript = `dir=$(mktemp -d "$TMPDIR/raijin.XXXXXX") || exit
export DEX_REQUEST="$dir/request.md" DEX_ANSWER="$dir/answer.md"
cat >"$DEX_REQUEST" && : >"$DEX_ANSWER" &&
raijin -ephemeral -no-echo -no-thinking "$1" </dev/null >&2 &&
cat "$DEX_ANSWER"`

const raijinPrompt = "The environment variables DEX_REQUEST and DEX_ANSWER of your shell name two files. " +
	"Read the first to its very end, and do what it asks. Then write your whole final answer, " +
	"in the form that it asks for, into the second: nothing else that you say is read."

func raijin() *cli {
	return &cli{
		name:     "raijin",
		install:  "go install github.com/francescoalemanno/raijin-mono/cmd/raijin@latest",
		login:    "raijin",
		noModel:  true,
		noEffort: true,
		command: func(launch) place.Command {
			const state = "~/.config/raijin"
			return place.Command{
				Argv:   []string{"sh", "-c", raijinScript, "raijin", raijinPrompt},
				Access: place.Access{Writable: []string{state}, ReadOnly: under(state, "config.toml", "models.toml", "agents", "plugins")},
			}
		},
		listen: func(r *report) listener {
			return afterEnd(readPlain(r), func(int) {
				if r.answered {
					r.finish()
				}
			})
		},
	}
}
