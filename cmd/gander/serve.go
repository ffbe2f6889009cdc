package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/gander-geo/gander/cmd/internal/editor"
	"github.com/gander-geo/gander/cmd/internal/history"
)

func newServeCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "serve",
		Short: "Build a pipeline in the browser, while seeing its result",
		Long: "Start the editor, and print its address. It works in the project folder:\n" +
			"GANDER_ROOT, else DUCK_SOUP_ROOT, else the current folder.",
		Example: "  gander serve -C town",
		Args:    cobra.NoArgs,
	}
	host := command.Flags().String("host", "127.0.0.1", "the `ADDRESS` to listen on")
	port := command.Flags().Uint16("port", 8000, "the `PORT` to listen on; 0 picks a free one")
	command.RunE = action(func(cmd *cobra.Command, _ []string) error {
		if !editor.HasPage() {
			return errors.New("this gander was built without the editor's page; run make to build it with one")
		}
		listener, err := net.Listen("tcp", net.JoinHostPort(*host, strconv.Itoa(int(*port))))
		if err != nil {
			return fmt.Errorf("%w; choose another --port or --host", err)
		}
		defer listener.Close()
		return serve(cmd.Context(), listener, *host, cmd.OutOrStdout(), cmd.ErrOrStderr())
	})
	return command
}

func serve(ctx context.Context, listener net.Listener, host string, stdout, stderr io.Writer) error {
	handler, err := editor.New(newEngine(), cmp.Or(history.ProjectFolder(), "."), host)
	if err != nil {
		return err
	}
	defer handler.Close()
	address := *listener.Addr().(*net.TCPAddr)
	if !address.IP.IsLoopback() {
		fmt.Fprintln(stderr, "warning: other machines can reach the editor, and its traffic, token included, is not encrypted")
	}
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	fmt.Fprintf(stdout, "The editor is at http://%s%s\nStop it with Ctrl+C.\n", &address, handler.Path())

	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, BaseContext: func(net.Listener) context.Context { return ctx }}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	// A run has been cancelled with ctx, and gets time to clean up.
	patience, stop := context.WithTimeout(context.Background(), 2*time.Second)
	defer stop()
	if server.Shutdown(patience) != nil {
		return server.Close()
	}
	return nil
}
