package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gander-geo/gander/cmd/internal/terminal"
	"github.com/gander-geo/gander/engine"
)

// params is the repeatable flag --set.
type params map[string]string

func (p params) String() string { return "" }

func (p params) Type() string { return "NAME=VALUE" }

func (p params) Set(text string) error {
	name, value, ok := strings.Cut(text, "=")
	if !ok {
		return errors.New("write it as NAME=VALUE")
	}
	p[name] = value
	return nil
}

// size is a flag that is a number of bytes.
type size struct{ bytes *int }

func (size) String() string { return "" }

func (size) Type() string { return "SIZE" }

func (s size) Set(text string) error {
	parsed, err := engine.ParseSize(text)
	*s.bytes = parsed
	return err
}

// count is a flag that is a whole number with a lower bound.
type count struct {
	value *int
	least int
}

func (c count) String() string { return strconv.Itoa(*c.value) }

func (count) Type() string { return "N" }

func (c count) Set(text string) error {
	parsed, err := strconv.ParseInt(text, 10, 32)
	if *c.value = int(parsed); err != nil || *c.value < c.least {
		return fmt.Errorf("give a whole number, %d or more", c.least)
	}
	return nil
}

// part is the flag --part.
type part struct{ number, count int }

func (*part) String() string { return "" }

func (*part) Type() string { return "I/N" }

func (p *part) Set(text string) error {
	number, of, _ := strings.Cut(text, "/")
	if errors.Join(count{&p.number, 1}.Set(number), count{&p.count, p.number}.Set(of)) != nil {
		return errors.New("write it as I/N, with I from 1 to N")
	}
	return nil
}

// readingFlags adds the flags of any command that reads data.
func readingFlags(cmd *cobra.Command) *engine.Options {
	o := &engine.Options{OnWarning: func(d *engine.Diagnostic) { terminal.New(cmd.ErrOrStderr()).Problem(d) }}
	cmd.Flags().Var(count{&o.Threads, 0}, "threads", "how many cores to use (default all)")
	cmd.Flags().StringVar(&o.TempDir, "temp-dir", "", "`DIR` for scratch files (default the system's)")
	return o
}

// pipelineFlags adds the flags of any command whose argument is a pipeline file.
func pipelineFlags(cmd *cobra.Command) *engine.Options {
	o := readingFlags(cmd)
	o.Params = params{}
	cmd.Flags().Var(params(o.Params), "set", "give a parameter a value")
	cmd.Flags().BoolVar(&o.Strict, "strict", false, "fail on any warning")
	cmd.Args = needs("a pipeline file")
	cmd.ValidArgsFunction = cobra.FixedCompletions([]string{"yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt)
	return o
}

func onlyFlag(cmd *cobra.Command, o *engine.Options) {
	cmd.Flags().StringArrayVar(&o.Only, "only", nil, "take only this `PIPELINE`, and any that it reads from; may be repeated")
}

func jsonFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("json", false, "print JSON, for programs")
}

// needs takes exactly the arguments that are described.
func needs(arguments ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < len(arguments):
			return fmt.Errorf("%s needs %s\nUsage: %s", cmd.Name(), strings.Join(arguments, " and "), cmd.UseLine())
		case len(args) > len(arguments):
			return fmt.Errorf("the argument %q is one too many\nUsage: %s", args[len(arguments)], cmd.UseLine())
		}
		return nil
	}
}
