// Package ledger turns what transcripts say into a bill on which every call stands once, with its
// owner and its price. It does no I/O and names no agent.
//
// The same call can be in many files: a fork repeats its parent, and a saved log or an export
// repeats a transcript. Threads that share a call, or that name each other, form a [Family].
// Nothing in one family depends on another, so each is worked out alone, in these steps:
//
//  1. Threads with the same agent and id are records of one [Conversation], the best first.
//  2. Each call becomes an [Entry] of the first conversation that holds it: a session before a
//     subagent, and an ancestor before its fork. It takes the fullest usage of any copy. Each tool
//     call becomes a [Use] in the same way.
//  3. Subagents are linked to their parents. A conversation without a parent is a [Session]. Where a
//     parent's sum of usage includes a subagent's, that is taken out of the sum.
//  4. Every entry and use is put in a [Turn] of its session. A subagent's work goes to the turn
//     that started it.
//  5. A client's own running total is set beside the calls. What it holds beyond them becomes an
//     entry if that total is the source's record of usage, and is reported as unlogged otherwise.
//  6. Entries are priced.
//  7. With [Options.NoText], the threads lose their text.
//
// A [Ledger] is a list of families. One from [Open] holds only their outlines, and works a family
// out each time that it is visited, so its memory does not grow with the history. A [Live] ledger
// keeps its families, and works out again only those that a change touches.
//
// A family is not changed once it has been worked out, and may be read from several goroutines.
// Indexes into its lists are [transcript.None] where there is nothing to point at.
package ledger
