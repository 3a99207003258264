package ledger

import (
	"cmp"
	"slices"

	"github.com/convo/convo/parse/transcript"
)

// joinSummaries finds the subagents whose parent knows them by a name that their own file does not
// give as their ID. The parent's log of such a subagent has that name as its ID, and may sum up its usage.
// The log must join the subagent's own conversation, or that usage would count twice.
//
// Where the file lies in its usual place, its thread has the name's key as its Task. A file that was
// moved is known by having begun during the run, with the run's task or in the run's session.
func (b *builder) joinSummaries() {
	var logs, files []*transcript.Thread
	for _, m := range b.members {
		switch t := m.account; {
		case t.Log && t.Subagent:
			logs = append(logs, t)
		case !t.Log && (!t.Task.IsZero() || t.Forked):
			files = append(files, t)
		}
	}
	if len(logs) == 0 || len(files) == 0 {
		return
	}
	slices.SortFunc(files, func(x, y *transcript.Thread) int {
		return cmp.Or(cmp.Compare(x.Start, y.Start), cmp.Compare(x.ID, y.ID))
	})
	slices.SortFunc(logs, func(x, y *transcript.Thread) int { return cmp.Or(cmp.Compare(x.End, y.End), cmp.Compare(x.ID, y.ID)) })
	j := summaryJoiner{builder: b, files: files, joined: map[transcript.Conversation]bool{}}
	j.joinByName(logs)
	j.joinByTime(logs, func(log, file *transcript.Thread) bool { return file.Task == log.Task })
	j.joinByTime(logs, func(log, file *transcript.Thread) bool {
		// A subagent that was read by another agent's rules looks like a fork.
		return file.Subagent && file.Session == log.Session || file.Task.IsZero() && file.ForkedFrom == log.Session
	})
}

type summaryJoiner struct {
	*builder
	// files are the threads that may be a subagent's own, in order of their start.
	files []*transcript.Thread
	// joined has the names of the logs and the files that have been paired.
	joined map[transcript.Conversation]bool
}

func nameOf(t *transcript.Thread) transcript.Conversation {
	return transcript.Conversation{Agent: t.Agent, ID: t.ID}
}

func (j *summaryJoiner) join(log, file *transcript.Thread) {
	j.byName[nameOf(log)] = j.named(nameOf(file))
	j.joined[nameOf(log)], j.joined[nameOf(file)] = true, true
}

func (j *summaryJoiner) joinByName(logs []*transcript.Thread) {
	byTask, byID := map[transcript.Key]*transcript.Thread{}, map[string]*transcript.Thread{}
	for _, file := range j.files {
		byTask[file.Task], byID[file.ID] = file, file
	}
	for _, log := range logs {
		if file := cmp.Or(byTask[transcript.KeyOf([]byte(log.ID))], byID[log.ID]); file != nil {
			j.join(log, file)
		}
	}
}

// latestStart returns when a log's subagent must have begun. A log with no sum of usage was written
// before its subagent was done, which may then have waited for its turn.
func latestStart(log *transcript.Thread) transcript.Time {
	if len(log.Totals) == 0 {
		return log.End + transcript.LongestToolWait
	}
	return log.End
}

// joinByTime pairs each log that is left with the first file that began during its run and matches it.
func (j *summaryJoiner) joinByTime(logs []*transcript.Thread, matches func(log, file *transcript.Thread) bool) {
	for _, log := range logs {
		if log.Task.IsZero() || len(log.Calls) > 0 || j.joined[nameOf(log)] {
			continue
		}
		first, _ := slices.BinarySearchFunc(j.files, log.Start, func(t *transcript.Thread, at transcript.Time) int { return cmp.Compare(t.Start, at) })
		for _, file := range j.files[first:] {
			if file.Start > latestStart(log) {
				break
			}
			if !j.joined[nameOf(file)] && file.ID != log.Session && log.Session != "" && matches(log, file) {
				j.join(log, file)
				break
			}
		}
	}
}
