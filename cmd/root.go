package cmd

import (
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/convo/convo/cmd/internal/view"
)

// version is set by the linker in a release.
var version string

// The groups of commands in help.
const (
	groupCost   = "cost"
	groupCause  = "cause"
	groupLive   = "live"
	groupShare  = "share"
	groupUpkeep = "upkeep"
)

func (a *app) commands() []*cobra.Command {
	return []*cobra.Command{
		a.statsCommand(),
		a.periodCommand("daily", "day", "The cost of each day"),
		a.periodCommand("weekly", "week", "The cost of each week, from Monday"),
		a.periodCommand("monthly", "month", "The cost of each month"),
		a.sessionsCommand(),
		a.turnsCommand(),
		a.callsCommand(),
		a.showCommand(),
		a.toolsCommand(),
		a.contextCommand(),
		a.resultsCommand(),
		a.cacheCommand(),
		a.subagentsCommand(),
		a.compactionsCommand(),
		a.watchCommand(),
		a.statuslineCommand(),
		a.blocksCommand(),
		a.checkCommand(),
		a.exportCommand(),
		a.profileCommand(),
		a.pricesCommand(),
		a.historyCommand(),
		a.doctorCommand(),
	}
}

// rootCommand is stats under the program's own name, with every command beneath it.
func (a *app) rootCommand() *cobra.Command {
	root := a.statsCommand()
	root.Use, root.GroupID, root.Version = "convo [PATH...]", "", buildVersion()
	root.Short = "A profiler for what coding agents spend"
	root.Long = `convo reads the transcripts that coding agents keep, and says which prompt, tool
result, instruction file or cache miss cost the money. Costs are API list prices,
less any discount that you set.

Without a PATH it finds each agent's own folders. A PATH is a file, any folder,
or - for standard input. Without a command it shows the overview, as stats does.`
	root.Example = `  convo                              the overview of everything
  convo --demo                       the same, on sample data
  convo turns --since 7d             the dearest prompts of the week
  convo show last                    the latest session, turn by turn
  convo stats --by branch            what each branch cost
  convo cache                        whether the cache paid off
  convo sessions --json run.jsonl    one file, for a program to read`
	root.Args, root.SuggestionsMinimumDistance = rejectUnknownCommand, 2
	root.SilenceErrors, root.SilenceUsage = true, true
	root.PersistentPreRunE = func(*cobra.Command, []string) error { return a.settleFlags() }
	root.SetVersionTemplate("convo {{.Version}}\n")
	a.globalFlags(root)

	root.AddGroup(
		&cobra.Group{ID: groupCost, Title: "What it cost"},
		&cobra.Group{ID: groupCause, Title: "Why"},
		&cobra.Group{ID: groupLive, Title: "Now"},
		&cobra.Group{ID: groupShare, Title: "For CI and other tools"},
		&cobra.Group{ID: groupUpkeep, Title: "Upkeep"},
	)
	commands := a.commands()
	root.AddCommand(commands...)
	root.SetUsageFunc(func(c *cobra.Command) error { return a.usage(c, commands) })
	root.SetHelpCommand(helpCommand())
	root.SetCompletionCommandGroupID(groupUpkeep)
	return root
}

// rejectUnknownCommand tells a mistyped command from a path: it is a bare word that names no file.
func rejectUnknownCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 || args[0] == "-" || strings.ContainsAny(args[0], `/\.`) {
		return nil
	}
	if _, err := os.Lstat(args[0]); err == nil {
		return nil
	}
	hint := ""
	if similar := root.SuggestionsFor(args[0]); len(similar) > 0 {
		hint = "; did you mean " + view.OneOf(similar) + "?"
	}
	return usageErrorf("unknown command %q, and no file has that name%s", args[0], hint)
}

func buildVersion() string {
	if version != "" {
		return version
	}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}
