package ralph

import "context"

// Rule accepts or rejects a draft as it stands, outside any run. It calls no agent.
func (e *Engine) Rule(ctx context.Context, stored *Stored, accepted bool) error {
	if !accepted {
		return e.reject(ctx, stored)
	}
	if err := e.CanRun(stored.Plan); err != nil || stored.Approved {
		return err
	}
	return e.accept(ctx, stored)
}
