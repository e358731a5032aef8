package cmd

import (
	"context"

	"github.com/spf13/cobra"

	"git-dex/cmd/ui"
	"git-dex/cmd/web"
	"git-dex/ralph"
)

type serving struct {
	URL string `json:"url"`
}

func (a *app) serveCommand() *cobra.Command {
	var port uint16
	command := &cobra.Command{
		Use: "serve", GroupID: lookGroup, Args: cobra.NoArgs, SuggestFor: []string{"dashboard", "web"},
		Short: "Serve the dashboard and the HTTP API on this machine",
		Long: `Listens on 127.0.0.1 and prints a URL with a new token. Whoever has the token can run agents
as you. Ctrl-C stops the server and the runs that it started; their finished work is kept.`,
		RunE: a.inRepository(func(ctx context.Context, e *ralph.Engine, _ []string) error {
			server, err := web.Listen(e, port, a.repeatFlags)
			if err != nil {
				return err
			}
			ui.Print(a.console, serving{server.URL()}, func(p *ui.Page, s serving) { p.Linef("%s", s.URL) })
			e.Emit.Notef("Serving %s; Ctrl-C stops", e.Repo.Root)
			a.result, err = server.Serve(ctx)
			return err
		}),
	}
	command.Flags().Uint16Var(&port, "port", 0, "listen on this `port` (default any that is free)")
	return command
}
