package review

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"git-dex/gitx/lazy"
)

// lockfileStart matches what package managers write at the top of their lockfiles.
var lockfileStart = lazy.Regexp(`\A\x{FEFF}?\s*(?:\{\s*"|\S+ v\S+ h1:|version = \d|lockfileVersion:|__metadata:|%\{|(?:GEM|GIT|PATH|PODS:)\r?\n|#.*(?i:generated|maintained automatically|yarn lockfile))`)

// The words of lockfiles. None can hold a call, a pipe or a substitution.
const (
	lockString  = `"(?:[^"\\$\x60]|\\.)*"`
	lockName    = `[\w@/][\w@/.:+#~^*=%?-]*`
	lockVersion = `(?:[~^]|[~<>=!]+ ?)?[v\d*x][\w.*+-]*`
	lockRange   = lockVersion + `(?:(?:,| \|\|| -)? ` + lockVersion + `)*`
	// lockValue is a YAML scalar. pnpm puts a package's peers after it, in brackets.
	lockValue = `(?:` + lockString + `|'[^'$\x60]*'|` + lockRange + `|` + lockName + `)(?:\(@?[\w./-]+[@=][\w.+-]+\)*)*`
	lockItem  = `(?:\w+: )?` + lockValue
)

// lockfileLines match, between them, a trimmed line of data.
var lockfileLines = []func() *regexp.Regexp{
	lazy.Regexp(`^(?:[\s%{}\[\],:]|` + lockString + `|[\w.-]+ ?=|\w+:|:\w+|[\d.]|true|false|null|nil)*$`),                                          // JSON, TOML, HCL, Elixir
	lazy.Regexp(`^[\w./~-]+ v[\w./+-]+ h1:[\w+/]+=*$`),                                                                                             // Go
	lazy.Regexp(`^(?:\[\[?[\w.-]+\]\]?|provider "[\w./-]+" \{|[\w-]+!|#[\w\s.,:@/"'-]*|[A-Z][A-Z ]+:?|[\w.:-]+=[\w,]*)$`),                          // Headings, comments, Gradle
	lazy.Regexp(`^(?:- )?(?:` + lockValue + `(?:, ` + lockValue + `)*:(?: |$))?[\[{]?(?:` + lockItem + `(?:, ` + lockItem + `)*)?[\]}]?$`),         // YAML
	lazy.Regexp(`^(?:- )?"?` + lockName + `"? (?:"(?:` + lockRange + `|[a-z+]+:/?` + lockName + `)"|\(` + lockRange + `\):?|sha\d+[-=][\w+/=]+)$`), // Yarn 1, Bundler, CocoaPods
}

// strayLines lists the lines added to a lockfile that are not plainly data. Reviewers read those, so a
// lockfile's name hides no code, and a real line that is taken for code costs only itself.
func strayLines(patch string) string {
	var stray strings.Builder
	var at position
	for line := range strings.Lines(patch) {
		if added, isAdded := strings.CutPrefix(line, "+"); isAdded && !isLockfileData(strings.TrimSpace(added)) {
			fmt.Fprintf(&stray, "%d: %s", at.line, added)
		}
		at.pass(line)
	}
	return stray.String()
}

func isLockfileData(line string) bool {
	return slices.ContainsFunc(lockfileLines, func(shape func() *regexp.Regexp) bool { return shape().MatchString(line) })
}
