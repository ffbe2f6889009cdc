package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gander-geo/gander/cmd/internal/terminal"
	"github.com/gander-geo/gander/engine"
	"github.com/gander-geo/gander/engine/reference"
)

// topic is a step or function, as its list shows it.
type topic struct{ name, group, summary string }

func topicsOf(registry engine.Registry) map[string][]topic {
	lists := map[string][]topic{}
	for _, d := range registry.Steps {
		lists["steps"] = append(lists["steps"], topic{d.Name, d.Group, d.Summary})
	}
	for _, f := range registry.Functions {
		sentence, _, _ := strings.Cut(f.Doc, ". ")
		lists["functions"] = append(lists["functions"], topic{f.Name, f.Group, sentence})
	}
	return lists
}

func newHelpCommand() *cobra.Command {
	return &cobra.Command{
		Use: "help [COMMAND | STEP | FUNCTION]", Short: "Explain a command, step or function; `help steps` and `help functions` list them",
		Example:           "  gander help run\n  gander help steps\n  gander help spatial_join\n  gander help ST_Area",
		ValidArgsFunction: completeTopics,
		RunE: func(cmd *cobra.Command, args []string) error {
			if command, rest, err := cmd.Root().Find(args); err == nil && len(rest) == 0 {
				command.InitDefaultHelpFlag()
				return command.Help()
			}
			if err := needs("one name")(cmd, args); err != nil {
				return err
			}
			e, out := newEngine(), terminal.New(cmd.OutOrStdout())
			if topics := topicsOf(e.Registry())[args[0]]; topics != nil {
				listTopics(out, topics)
				return out.Err()
			}
			page, err := e.Reference(args[0])
			if err != nil {
				return err
			}
			out.Text(page.Text())
			return out.Err()
		},
	}
}

func listTopics(out *terminal.Screen, topics []topic) {
	for _, group := range reference.ByGroup(topics, func(t topic) string { return t.group }) {
		out.Linef(terminal.Bold, "%s", group[0].group)
		for _, t := range group {
			out.Linef(terminal.Plain, "  %-22s %s", t.name, t.summary)
		}
	}
}

func completeTopics(cmd *cobra.Command, args []string, start string) ([]string, cobra.ShellCompDirective) {
	lists := topicsOf(newEngine().Registry())
	topics := slices.Concat([]topic{{name: "steps"}, {name: "functions"}}, lists["steps"], lists["functions"])
	for _, command := range cmd.Root().Commands() {
		if command.IsAvailableCommand() {
			topics = append(topics, topic{name: command.Name(), summary: command.Short})
		}
	}
	var found []string
	for _, t := range topics {
		if len(args) == 0 && strings.HasPrefix(t.name, start) {
			found = append(found, cobra.CompletionWithDesc(t.name, t.summary))
		}
	}
	return found, cobra.ShellCompDirectiveNoFileComp
}
