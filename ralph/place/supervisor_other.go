//go:build unix && !linux

package place

import (
	"context"
	"fmt"
	"os"
	"slices"
	"syscall"
)

const sandboxExecPath = "/usr/bin/sandbox-exec"

func candidates() []candidate { return []candidate{{SandboxExec, probeSandboxExec}} }

func probeSandboxExec(ctx context.Context, _ environment) (sandbox, error) {
	trial := job{Command: Command{Argv: []string{"/usr/bin/true"}, Dir: "/"}, env: environment{}, rules: rules{"/private/var/empty": hidden}}
	_, err := runSandboxExec(ctx, trial)
	return sandbox{SandboxExec, "sandbox-exec: writes are confined, keys and sockets hidden", runSandboxExec}, err
}

// runSandboxExec puts the supervisor inside the sandbox, so that a refused
// profile is not taken for the command's exit code.
func runSandboxExec(ctx context.Context, job job) (int, error) {
	self, err := ownProgram()
	if err != nil {
		return -1, fmt.Errorf("find this program: %w", err)
	}
	argv := slices.Concat([]string{sandboxExecPath}, seatbeltArguments(job.rules), supervisorArgv(self, Off, job))
	return launcher{program: sandboxExecPath, argv: argv, env: job.env}.run(ctx, job)
}

func ownProgram() (string, error) { return os.Executable() }

// These systems have no subreaper, so the process group is all that can be reached.

func startAdopting(_ Mechanism, start func() (int, error)) (int, error) { return start() }

func signalDescendants(main int, signal syscall.Signal) { _ = syscall.Kill(-main, signal) }

func endDescendants(main int) { signalDescendants(main, syscall.SIGKILL) }
