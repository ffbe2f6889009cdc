package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gander-geo/gander/cmd/internal/mail"
	"github.com/gander-geo/gander/cmd/internal/terminal"
	"github.com/gander-geo/gander/engine"
)

func newStageCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "stage", Short: "Plan and run the tasks of a cluster, for gander-spark",
		Long:    "These commands are what gander-spark calls. `plan` prints a job as one line of JSON,\nwith which the standard input of the others starts.",
		Example: "  gander stage plan pipeline.yaml --parts 8",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("stage needs one of plan, task, publish and discard")
		},
	}
	cmd.AddCommand(newStagePlanCommand(), newStageTaskCommand(),
		newStageEndCommand("publish", "Put a job's parts in the place of the previous output", (*engine.ClusterJob).Publish),
		newStageEndCommand("discard", "Remove what a job's tasks have written", (*engine.ClusterJob).Discard))
	return cmd
}

func newStagePlanCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "plan FILE", Short: "Cut a pipeline into stages, and print the job"}
	options, parts, smallRows := pipelineFlags(cmd), 1, 1_000_000
	onlyFlag(cmd, options)
	cmd.Flags().Var(count{&parts, 1}, "parts", "the most tasks that share a source or a step")
	cmd.Flags().Var(count{&smallRows, 0}, "small-rows", "the most rows in a source that each task reads for itself")
	cmd.RunE = printing(func(cmd *cobra.Command, args []string, e *engine.Engine, _ *terminal.Screen) error {
		pipeline, err := e.Load(args[0])
		if err != nil {
			return err
		}
		job, err := pipeline.PlanCluster(cmd.Context(), *options, parts, smallRows)
		if err != nil {
			return err
		}
		return json.NewEncoder(cmd.OutOrStdout()).Encode(job)
	})
	return cmd
}

func newStageTaskCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "task", Short: "Run one task: read a job and an Arrow stream of messages, and write another", Args: cobra.NoArgs}
	options := readingFlags(cmd)
	var stage, task int
	cmd.Flags().Var(count{&stage, 0}, "stage", "the stage, from 0")
	cmd.Flags().Var(count{&task, 0}, "task", "the task, from 0")
	cmd.Flags().Var(size{&options.Memory}, "memory", "the most memory to use, such as 512MB (default three fifths of what there is)")
	cmd.RunE = printing(func(cmd *cobra.Command, _ []string, e *engine.Engine, _ *terminal.Screen) error {
		job, rest, err := readJob(cmd)
		if err != nil {
			return err
		}
		out := mail.NewWriter(cmd.OutOrStdout())
		if err := e.RunTask(cmd.Context(), job, *options, stage, task, mail.Read(rest), out.Write); err != nil {
			return err
		}
		return out.Close()
	})
	return cmd
}

func newStageEndCommand(name, short string, end func(*engine.ClusterJob, context.Context) error) *cobra.Command {
	return &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: action(func(cmd *cobra.Command, _ []string) error {
		job, _, err := readJob(cmd)
		if err != nil {
			return err
		}
		return end(job, cmd.Context())
	})}
}

func readJob(cmd *cobra.Command) (job *engine.ClusterJob, rest *bufio.Reader, err error) {
	job, rest = &engine.ClusterJob{}, bufio.NewReader(cmd.InOrStdin())
	line, err := rest.ReadBytes('\n')
	if err == nil {
		err = json.Unmarshal(line, job)
	}
	if err == nil && job.ID == "" {
		err = errors.New("it has no id")
	}
	if err != nil {
		return nil, nil, fmt.Errorf("the input does not start with a job from `gander stage plan`: %w", err)
	}
	return job, rest, nil
}
