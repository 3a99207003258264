package cmd

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const wordsAnnotation = "convo_words"

// complete names the words that a shell offers as a flag's value.
func complete(c *cobra.Command, flag string, words ...string) {
	c.Flags().Lookup(flag).Annotations = map[string][]string{wordsAnnotation: words}
}

// registerCompletions hands those words to cobra. cobra keeps them in a global table that is
// never cleared, which would keep the whole run in memory, so this is done only when a shell is asking.
func registerCompletions(c *cobra.Command) {
	c.Flags().VisitAll(func(flag *pflag.Flag) {
		if words := flag.Annotations[wordsAnnotation]; words != nil {
			// It fails only for a flag that is unknown or already registered.
			_ = c.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
		}
	})
	for _, child := range c.Commands() {
		registerCompletions(child)
	}
}
