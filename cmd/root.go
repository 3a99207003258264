package cmd

import (
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/convo/convo/cmd/internal/console"
	"github.com/convo/convo/cmd/internal/exit"
	"github.com/convo/convo/cmd/internal/query"
	"github.com/convo/convo/cmd/internal/view"
)

// version is set by the linker in a release.
var version string

// The groups of commands in help. The first three are the topics of the reports.
const (
	groupCost   = string(query.Cost)
	groupCause  = string(query.Cause)
	groupChange = string(query.Change)
	groupLive   = string(query.Now)
	groupShare  = "share"
	groupUpkeep = "upkeep"
)

// commands returns every command, in the order of help within each group. The flags of all of them
// fill in the one query q.
func commands(con *console.Console, q *query.Query) []*cobra.Command {
	all := []*cobra.Command{watchCommand(con, q), statuslineCommand(con, q), hookCommand(con, q)}
	for _, r := range query.Reports() {
		all = append(all, reportCommand(con, q, &r))
	}
	return append(all,
		exploreCommand(con, q), checkCommand(con, q), exportCommand(con, q), profileCommand(con, q), mcpCommand(con, q),
		pricesCommand(con, q), historyCommand(con, q), doctorCommand(con, q),
	)
}

// rootCommand is the first report, stats, under the program's own name, with every command beneath it.
func rootCommand(con *console.Console) *cobra.Command {
	q := &query.Query{}
	root := reportCommand(con, q, &query.Reports()[0])
	root.Use, root.GroupID, root.Version = "convo [PATH...]", "", buildVersion()
	root.Short = "A profiler for what coding agents spend"
	root.Long = `convo reads the transcripts that coding agents keep, and says which prompt, tool
result, instruction file or cache miss cost the money. Costs are API list prices,
less any discount that you set.

Without a PATH it finds each agent's own folders. A PATH is a file, any folder,
or - for standard input. Without a command it shows the overview, as stats does.`
	root.Example = `  convo                              the overview of everything
  convo --demo                       the same, on sample data
  convo turns --since 7d             the most expensive prompts of the week
  convo show last                    the latest session, turn by turn
  convo stats --by branch            what each branch cost
  convo advise --since 30d           what to change, and what it would save
  convo sessions --json run.jsonl    one file, for a program to read`
	root.Args, root.SuggestionsMinimumDistance = rejectUnknownCommand, 2
	root.SilenceErrors, root.SilenceUsage = true, true
	root.PersistentPreRunE = func(c *cobra.Command, _ []string) error {
		q.Width = con.Width()
		return applyJSONFlag(c, q)
	}
	root.SetVersionTemplate("convo {{.Version}}\n")
	addGlobalFlags(root, con, q)

	root.AddGroup(
		&cobra.Group{ID: groupCost, Title: "What it cost"},
		&cobra.Group{ID: groupCause, Title: "Why"},
		&cobra.Group{ID: groupChange, Title: "What to change"},
		&cobra.Group{ID: groupLive, Title: "Now"},
		&cobra.Group{ID: groupShare, Title: "For CI and other tools"},
		&cobra.Group{ID: groupUpkeep, Title: "Upkeep"},
	)
	ordered := commands(con, q)
	root.AddCommand(ordered...)
	root.SetUsageFunc(func(c *cobra.Command) error { return printUsage(c, ordered, con.Width()) })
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
	return exit.Usagef("unknown command %q, and no file has that name%s", args[0], hint)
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
