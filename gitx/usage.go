package gitx

import "fmt"

// UsageError is wrong usage, settings or input, which the user must put right.
// It lives in the lowest package because every layer can find one.
type UsageError struct{ error }

func (e UsageError) Unwrap() error { return e.error }

// Usagef makes a UsageError. Its message says what to type next.
func Usagef(format string, args ...any) error {
	return UsageError{fmt.Errorf(format, args...)}
}
