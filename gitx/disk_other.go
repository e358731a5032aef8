//go:build !linux && !darwin

package gitx

func freeSpace(string) (bytes int64, known bool) { return 0, false }
