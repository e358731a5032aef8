package event

// Move is what a debater did with its turn.
type Move string

// The moves. Agreeing and concluding end the debate.
const (
	Opened     Move = "opened"
	Challenged Move = "challenged"
	Agreed     Move = "agreed"
	Concluded  Move = "concluded"
)

// Turn is one debater's turn.
type Turn struct {
	// Round counts challenges from 1. It is 0 for the opening and the conclusion.
	Round  int    `json:"round"`
	Rounds int    `json:"rounds"`
	Agent  string `json:"agent"`
	Move   Move   `json:"move"`
	// Tasks counts the groups of the plan after this turn.
	Tasks int `json:"tasks"`
}
