package box

// Forwarded returns the KEY=VALUE pairs that commands get from here.
func (b *Box) Forwarded() []string { return b.forwarded }
