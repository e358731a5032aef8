package cmd

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"git-dex/cmd/job"
	"git-dex/gitx"
	"git-dex/gitx/config"
	"git-dex/ralph"
	"git-dex/ralph/plan"
)

// maxBatch keeps a batch's plans among the latest ones, where a second run looks for them.
const maxBatch = 100

// readBatch reads the arguments, and then the lists that --from names.
func readBatch(e *ralph.Engine, args, lists []string) (items []job.Item, err error) {
	if len(args)+len(lists) == 0 && !term.IsTerminal(int(os.Stdin.Fd())) {
		args = []string{"-"}
	}
	for i, argument := range slices.Concat(args, lists) {
		more, err := readBatchArgument(e, argument, i >= len(args))
		if err != nil {
			return nil, err
		}
		if items = append(items, more...); len(items) > maxBatch {
			return nil, gitx.Usagef("a batch takes up to %d requests and plans; split this one", maxBatch)
		}
	}
	if len(items) == 0 {
		return nil, gitx.Usagef("there is no request; give several, as in `git dex batch \"add rate limiting\" \"fix the login\"`, or a file with one a line")
	}
	return items, nil
}

func readBatchArgument(e *ralph.Engine, argument string, isList bool) ([]job.Item, error) {
	input, name := io.Reader(os.Stdin), "standard input"
	if info, err := os.Stat(argument); argument != "-" && !isList && (err != nil || info.IsDir()) {
		item, err := batchItem(e, strings.TrimSpace(argument), ".")
		if err != nil {
			return nil, gitx.Usagef("%w", err)
		}
		return []job.Item{item}, nil
	} else if argument != "-" {
		file, err := os.Open(argument)
		if err != nil {
			return nil, gitx.Usagef("cannot read the list: %w", err)
		}
		defer file.Close()
		input, name = file, argument
	}
	text, err := config.ReadText(input, name)
	if err != nil {
		return nil, err
	}
	if !isList {
		_, notAPlan := plan.Parse([]byte(text))
		switch {
		case notAPlan == nil && argument == "-":
			return nil, gitx.Usagef("standard input holds a plan; give its file as an argument, or use `--from -` if each line is a request")
		case notAPlan == nil:
			return []job.Item{{Plan: argument}}, nil
		case hasPlanExtension(argument):
			return nil, gitx.Usagef("%s is no plan (%w); mend it, or use `--from %s` if each line is a request", name, notAPlan, gitx.Quote(name))
		}
	}
	return readList(e, text, name, filepath.Dir(argument))
}

func hasPlanExtension(path string) bool {
	return slices.Contains([]string{".md", ".markdown", ".json"}, strings.ToLower(filepath.Ext(path)))
}

// readList reads one item a line. Files are looked for in dir too.
func readList(e *ralph.Engine, text, name, dir string) (items []job.Item, err error) {
	comment := regexp.MustCompile(`^#(\D|$)`)
	bullet := regexp.MustCompile(`^(?:[-*+•]|\d{1,3}[.)]) (?:\[([ xX])\] )?`)
	text = strings.NewReplacer("\u200b", "", "\ufeff", "", "\x1a", "").Replace(text)
	margin := -1
	for i, raw := range strings.Split(text, "\n") {
		line := strings.Join(strings.Fields(ansi.Strip(raw)), " ")
		if !strings.ContainsFunc(line, func(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Number) }) || comment.MatchString(line) {
			continue
		}
		if marker := bullet.FindStringSubmatch(line); marker != nil {
			if line = line[len(marker[0]):]; strings.EqualFold(marker[1], "x") {
				continue
			}
		}
		indent := len(raw) - len(strings.TrimLeft(raw, " \t"))
		if margin < 0 {
			margin = indent
		}
		var item job.Item
		switch {
		case strings.ContainsAny(line, "\x00\uFFFD"):
			err = errors.New("it is not UTF-8 text; save the file as UTF-8")
		case indent > margin+1 || indent > margin && raw[margin] == '\t':
			err = fmt.Errorf("%.60q is indented, so it may belong to the line above; join the two, or take the indent away", line)
		case strings.HasSuffix(line, ":"):
			err = fmt.Errorf("%.60q looks like a heading; put # before it, or finish the request on that line", line)
		default:
			item, err = batchItem(e, unquoted(line), dir)
		}
		if err != nil {
			return nil, gitx.Usagef("line %d of %s: %w", i+1, name, err)
		}
		if items = append(items, item); len(items) > maxBatch {
			break
		}
	}
	if len(items) == 0 {
		return nil, gitx.Usagef("%s holds no request; write one a line", name)
	}
	return items, nil
}

// unquoted undoes the quotes that a spreadsheet puts around a whole line.
func unquoted(line string) string {
	inner, opens := strings.CutPrefix(line, `"`)
	inner, closes := strings.CutSuffix(inner, `"`)
	if !opens || !closes || strings.Contains(strings.ReplaceAll(inner, `""`, ""), `"`) {
		return line
	}
	return strings.TrimSpace(strings.ReplaceAll(inner, `""`, `"`))
}

// batchItem tells a plan from a request, and keeps a mistyped path from being paid for as one.
func batchItem(e *ralph.Engine, text, dir string) (job.Item, error) {
	words := strings.Fields(text)
	if len(words) == 0 {
		return job.Item{}, errors.New("a request is empty; say what to build, or leave it out")
	}
	for _, path := range []string{text, filepath.Join(dir, text)} {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			return job.Item{}, fmt.Errorf("%s is a directory; name its plans, as in `git dex batch %s/*.md`", text, gitx.Quote(filepath.Clean(path)))
		} else if err == nil {
			return job.Item{Plan: path}, nil
		}
	}
	if _, err := e.LoadPlan(strings.TrimPrefix(text, "dex/")); err == nil {
		return job.Item{Plan: text}, nil
	}
	// Some scripts put no spaces between words.
	unspaced := strings.ContainsFunc(text, func(r rune) bool {
		return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
	})
	switch isFileName := hasPlanExtension(text) || strings.EqualFold(filepath.Ext(text), ".txt"); {
	case isFileName && (len(words) == 1 || strings.Contains(words[0], "/")):
		return job.Item{}, fmt.Errorf("there is no file %q; correct the path", text)
	case len(words) == 1 && !unspaced:
		return job.Item{}, fmt.Errorf("%.60q is no file and no plan, and one word is too little for a request; write each request in full, in quotes if it is an argument", text)
	}
	return job.Item{Request: text}, nil
}
