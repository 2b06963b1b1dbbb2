package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func (c *cli) serverStartCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "start",
		Short: "Start the server in the background",
		Long: `Start the server in the background, and return once it answers.

It keeps this command's environment and working directory, from which streams take their relative paths.`,
		Example: "  weir server start\n  weir server start --port 8443 --host 0.0.0.0 --tls",
		Args:    cobra.NoArgs,
		RunE:    c.atHome(startServer),
	}
	serverFlags(command)
	return command
}

func startServer(command *cobra.Command, home serverHome, _ []string) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	server := exec.Command(program, "server", "--detached", "--data-dir="+string(home))
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			if flag.Changed {
				server.Args = append(server.Args, "--"+flag.Name+"="+value)
			}
		}
	})
	server.Args[0], server.SysProcAttr = os.Args[0], &syscall.SysProcAttr{Setsid: true}
	complaints, err := server.StderrPipe()
	if err != nil {
		return err
	}
	if err := server.Start(); err != nil {
		return err
	}
	// The pipe ends when the server answers, or has said why it cannot.
	said, err := io.Copy(command.ErrOrStderr(), complaints)
	if err != nil {
		return err
	}
	state, err := home.state()
	if err != nil {
		return err
	} else if state.PID == server.Process.Pid && state.Phase == serverRunning {
		go func() { _ = server.Wait() }() // a shell may outlive the server, and would keep it as a zombie
		_, err = fmt.Fprintln(command.OutOrStdout(), "The server is", state)
		return err
	}
	if failure, ok := errors.AsType[*exec.ExitError](server.Wait()); ok && said > 0 {
		return exit{status: max(failure.ExitCode(), exitFailed)}
	}
	return fmt.Errorf("the server ended as it started (%s); see `weir server log`", server.ProcessState)
}

func (c *cli) serverStopCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "stop",
		Short: "Stop the data directory's server, and wait until it has ended",
		Long: `Stop the data directory's server, and wait until it has ended. With none running, do nothing.

Its streams stay deployed, and go on at the next start.`,
		Example: "  weir server stop\n  weir server stop --force",
		Args:    cobra.NoArgs,
	}
	force := command.Flags().Bool("force", false, "kill it at once; the next start recovers as after a crash")
	timeout := command.Flags().Duration("timeout", 2*time.Minute, "how long to wait")
	command.RunE = c.atHome(func(command *cobra.Command, home serverHome, _ []string) error {
		state, err := home.state()
		if err != nil {
			return err
		} else if state.Phase == serverStopped {
			_, err = fmt.Fprintln(command.OutOrStdout(), "No server is running on", home)
			return err
		}
		if *force {
			err = home.signal(state.PID, os.Kill)
		} else if state.Phase != serverStopping { // a second SIGTERM would cut its draining short
			err = home.signal(state.PID, syscall.SIGTERM)
		}
		if err == nil {
			err = home.awaitEnd(state.PID, *timeout)
		}
		if err == nil {
			_, err = fmt.Fprintln(command.OutOrStdout(), "The server has stopped")
		}
		return err
	})
	return command
}

func (h serverHome) awaitEnd(pid int, timeout time.Duration) error {
	for deadline := time.Now().Add(timeout); ; time.Sleep(10 * time.Millisecond) {
		if state, err := h.state(); err != nil || state.PID != pid {
			return err
		} else if time.Now().After(deadline) {
			return fmt.Errorf("the server has not ended after %s; `weir server log` may say why, and --force kills it", timeout)
		}
	}
}

// signal reaches the process only while it is the directory's server.
func (h serverHome) signal(pid int, signal os.Signal) error {
	if pid == 0 {
		return fmt.Errorf("the server on %s runs in another container or machine; stop it there", h)
	}
	// On Linux this is a handle to the process itself, so its id cannot pass to another after the check below.
	process, err := os.FindProcess(pid)
	if err != nil {
		return err
	}
	if state, err := h.state(); err != nil || state.PID != pid {
		return err
	}
	if err := process.Signal(signal); err != nil && !errors.Is(err, os.ErrProcessDone) {
		return fmt.Errorf("signal the server (pid %d): %w", pid, err)
	}
	return nil
}

func (c *cli) serverStatusCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "status",
		Short:   "Show whether the data directory's server is running, and where",
		Long:    "Show whether the data directory's server is running, and where. The exit status is 0 only if it takes requests.",
		Example: "  weir server status || weir server start",
		Args:    cobra.NoArgs,
	}
	asJSON := jsonFlag(command)
	command.RunE = c.atHome(func(command *cobra.Command, home serverHome, _ []string) error {
		state, err := home.state()
		if err != nil {
			return err
		} else if *asJSON {
			err = printJSON(command.OutOrStdout(), state)
		} else {
			_, err = fmt.Fprintf(command.OutOrStdout(), "The server on %s is %s\n", home, state)
		}
		if err == nil && state.Phase != serverRunning {
			return exit{status: exitFailed}
		}
		return err
	})
	return command
}
