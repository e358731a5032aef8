# Every script runs confined, in the workspace, after these lines.
set -eu
export GIT_DIR="$PWD/.git" GIT_WORK_TREE="$PWD" GIT_TERMINAL_PROMPT=0 LC_ALL=C
config=$DEX_CLONE_CONFIG submodule_config=$DEX_SUBMODULE_CONFIG
unset DEX_CLONE_CONFIG DEX_SUBMODULE_CONFIG

# Whatever an agent or an install did to the configuration is undone.
configure() { printf %s "$config" >.git/config; }

g() { git -c core.hooksPath=/dev/null "$@"; }
# last_g is g as the last command of a subshell, which it saves a fork.
last_g() { exec git -c core.hooksPath=/dev/null "$@"; }

# in_submodule PATH ARGS... runs git in a submodule.
in_submodule() (
	unset GIT_DIR GIT_WORK_TREE
	cd "./$1"
	shift
	g "$@"
)
