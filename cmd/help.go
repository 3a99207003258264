package cmd

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/convo/convo/cmd/internal/exit"
)

// helpCommand stands in for cobra's, which succeeds on a topic that does not exist.
func helpCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "help [COMMAND]",
		Short:   "Help with any command",
		GroupID: groupUpkeep,
		RunE: func(c *cobra.Command, args []string) error {
			topic, rest, err := c.Root().Find(args)
			if err != nil || len(rest) > 0 {
				return exit.Usagef("unknown command %q", strings.Join(args, " "))
			}
			topic.InitDefaultHelpFlag()
			topic.InitDefaultVersionFlag()
			return topic.Help()
		},
	}
}

// printUsage prints the part of help that follows the description. Commands come in the given order, and not by name.
func printUsage(c *cobra.Command, order []*cobra.Command, columns int) error {
	var text strings.Builder
	section := func(title, body string) {
		if body = strings.TrimRight(body, "\n"); body != "" {
			fmt.Fprintf(&text, "\n%s:\n%s\n", title, body)
		}
	}
	width := min(max(cmp.Or(columns, 80), 60), 120)

	fmt.Fprintf(&text, "Usage:\n  %s\n", c.UseLine())
	if c.HasAvailableSubCommands() {
		fmt.Fprintf(&text, "  %s COMMAND [flags]\n", c.CommandPath())
	}
	section("Examples", c.Example)
	children := slices.Concat(order, c.Commands())
	for _, group := range c.Groups() {
		section(group.Title, commandList(c, children, group.ID))
	}
	section("Commands", commandList(c, children, ""))
	section("Flags", c.LocalNonPersistentFlags().FlagUsagesWrapped(width))
	section("Flags of every command", c.Root().PersistentFlags().FlagUsagesWrapped(width))
	_, err := io.WriteString(c.OutOrStdout(), text.String())
	return err
}

func commandList(parent *cobra.Command, commands []*cobra.Command, group string) string {
	var list strings.Builder
	for i, c := range commands {
		if c.Parent() == parent && c.GroupID == group && !c.Hidden && slices.Index(commands, c) == i {
			fmt.Fprintf(&list, "  %-12s %s\n", c.Name(), c.Short)
		}
	}
	return list.String()
}
