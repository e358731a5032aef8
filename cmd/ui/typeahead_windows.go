package ui

import "golang.org/x/sys/windows"

func dropTypeahead(fd int) { _ = windows.FlushConsoleInputBuffer(windows.Handle(fd)) }
