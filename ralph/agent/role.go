package agent

import "slices"

// Role is the job that a call does. It reaches the agent as DEX_ROLE.
type Role string

// The roles.
const (
	Plan    Role = "plan"
	Debate  Role = "debate"
	Task    Role = "task"
	Bare    Role = "bare"
	Repair  Role = "repair"
	Resolve Role = "resolve"
	Review  Role = "review"
	Verify  Role = "verify"
	Fix     Role = "fix"
	Chat    Role = "chat"
)

// Roles lists every role.
func Roles() []Role {
	return []Role{Plan, Debate, Task, Bare, Repair, Resolve, Review, Verify, Fix, Chat}
}

// Writes reports whether the role's edits are kept.
func (r Role) Writes() bool {
	return slices.Contains([]Role{Task, Bare, Repair, Resolve, Fix}, r)
}
