package gitx

import (
	"path"
	"slices"
	"strings"
)

// sourceNames holds the extensions and names by which compilers, interpreters and build tools pick their files.
const sourceNames = `.bash .bat .c .cc .cjs .clj .cmake .cmd .cpp .cs .css .cts .cxx .dart .erl .ex .exs .fish .fs .go .gradle .groovy
.h .hpp .hs .htm .html .java .jl .js .json .jsx .kt .kts .lua .m .mjs .mk .ml .mm .mts .nix .php .pl .pm .ps1 .py .r .rake .rb .rs
.scala .sh .sql .svelte .swift .tf .toml .ts .tsx .vue .yaml .yml .zig .zsh
.bashrc .envrc .profile brewfile containerfile dockerfile gemfile gnumakefile jenkinsfile justfile makefile podfile rakefile vagrantfile`

// isSourceName reports whether a file may run because of its name, however much junk a comment in it holds.
func isSourceName(file string) bool {
	name := strings.ToLower(path.Base(file))
	return slices.ContainsFunc(strings.Fields(sourceNames), func(source string) bool { return source == name || source == path.Ext(name) })
}
