package advice

import (
	"slices"
	"strings"
	"time"

	"github.com/convo/convo/analyze"
	"github.com/convo/convo/analyze/ledger"
	"github.com/convo/convo/analyze/timeline"
	"github.com/convo/convo/analyze/timeline/lever"
	"github.com/convo/convo/parse/transcript"
)

// An asker lists what is worth trying for one agent. It offers only what the client has a setting
// for, and no value that would leave the agent unable to work.
type asker struct {
	ledger *ledger.Ledger
	agent  string
	client transcript.Client
	*stock
	// alone is true where the bill has no other agent, so that a lever need not name this one.
	alone bool
}

// nearly is the share of the best saving that counts as nearly the same.
const nearly = 0.8

func (a *asker) questions() []question {
	return slices.Concat(
		[]question{a.compaction(), a.resultLimit(), a.lifetime(), a.tier(), a.subagentModel(), a.mainModel(), a.freshStart()},
		a.extensions(), a.instructions())
}

// offer adds an option to a question, unless the client would ignore it.
func (a *asker) offer(q *question, option Advice, changes ...lever.Change) {
	if option.Edit.Text == "" || len(changes) == 0 {
		return
	}
	levers := make([]lever.Lever, len(changes))
	for i, change := range changes {
		if levers[i].Change = change; !a.alone {
			levers[i].Agent = a.agent
		}
	}
	// The changes are about different things, so they never contradict each other.
	option.Set, _ = lever.NewSet(levers...)
	option.Agent = a.agent
	q.options = append(q.options, option)
}

// editFor returns the edit that a client's setting makes of a value, or none if it has no such setting.
func editFor[V any](setting func(V) transcript.Edit, value V) transcript.Edit {
	if setting == nil {
		return transcript.Edit{}
	}
	return setting(value)
}

func (a *asker) compaction() question {
	// An agent needs this much room above its opening to finish a step between two compactions.
	const leastRoom = 50_000
	q := question{alike: nearly}
	for _, tokens := range [...]int64{600_000, 400_000, 300_000, 200_000, 160_000, 120_000, 100_000, 80_000} {
		if tokens < a.peak && tokens >= a.openings/max(1, a.sessions)+leastRoom {
			a.offer(&q, Advice{Edit: editFor(a.client.Settings.CompactAt, tokens), Tokens: a.peak}, lever.CompactAt{Tokens: tokens})
		}
	}
	return q
}

// resultLimit stops at 4,000 tokens, about 400 lines of code. Below that an agent reads most files in pieces.
func (a *asker) resultLimit() question {
	q := question{alike: nearly}
	for _, tokens := range [...]int64{12_000, 8000, 6000, 4000} {
		if tokens < a.largestResult {
			a.offer(&q, Advice{Edit: editFor(a.client.Settings.CapResults, tokens), Tokens: a.largestResult}, lever.CapResults{Tokens: tokens})
		}
	}
	return q
}

func (a *asker) lifetime() question {
	q := question{alike: 1}
	for _, ttl := range [...]lever.CacheTTL{{Lifetime: timeline.OneHour}, {Lifetime: timeline.FiveMinutes}} {
		a.offer(&q, Advice{Edit: editFor(a.client.Settings.CacheLifetime, ttl.String())}, ttl)
	}
	return q
}

func (a *asker) tier() (q question) {
	a.offer(&q, Advice{Edit: a.client.Settings.StandardTier}, lever.StandardTier{})
	return q
}

// subagentModel offers each line below the most capable, if the subagents ran on that maker's models.
func (a *asker) subagentModel() question {
	q := question{alike: nearly}
	for i, model := range a.ledger.Options.Prices.Newest(a.client.Lines...) {
		if i > 0 && len(a.costlierThan(model, a.subagentModels)) > 0 {
			a.offer(&q, Advice{Edit: editFor(a.client.Settings.SubagentModel, model)}, lever.SubagentModel{Model: model})
		}
	}
	return q
}

// mainModel offers the newest model of the line that cost most, and the one of the line below it.
func (a *asker) mainModel() question {
	// Staying in the same line is worth half the saving.
	q := question{alike: 0.5}
	if len(a.models) == 0 {
		return q
	}
	top := byCost(a.models)[0]
	own := slices.IndexFunc(a.client.Lines, func(line string) bool { return strings.Contains(top, line) })
	for i, model := range a.ledger.Options.Prices.Newest(a.client.Lines...) {
		replaced := a.costlierThan(model, a.models)
		if i < own || !slices.Contains(replaced, top) {
			continue
		}
		var swaps []lever.Change
		for _, from := range replaced {
			swaps = append(swaps, lever.SwapModel{From: from, To: model})
		}
		if a.offer(&q, Advice{Edit: editFor(a.client.Settings.Model, model), ChangesWork: true}, swaps...); i > own {
			break
		}
	}
	return q
}

// costlierThan returns the used models of the same maker that cost clearly more than a model, for a usual call.
func (a *asker) costlierThan(model string, used map[string]transcript.Money) []string {
	costOf := func(id string) transcript.Money {
		usual := transcript.Usage{CacheRead: 50_000, CacheWrite5m: 2000, Output: 500}
		if tariff := a.ledger.Options.Prices.Tariff(id, "", ""); tariff != nil {
			return tariff.Cost(0, &usual, usual.Prompt(), 0).Total()
		}
		return 0
	}
	maker, _, _ := strings.Cut(model, "-")
	least := costOf(model) * 6 / 5
	return slices.DeleteFunc(byCost(used), func(id string) bool { return model == "" || !strings.HasPrefix(id, maker+"-") || costOf(id) <= least })
}

// freshStart prefers starting anew after a break, which is far easier to do than before every prompt.
func (a *asker) freshStart() question {
	q := question{alike: 1.0 / 3}
	edit := a.client.Settings.NewTask
	if edit.Text == "" {
		edit = transcript.Edit{Text: "Start a new session before the prompt.", InWords: true}
	}
	a.offer(&q, Advice{Edit: edit, ChangesWork: true}, lever.FreshAfter{Pause: time.Hour})
	a.offer(&q, Advice{Edit: edit, ChangesWork: true}, lever.FreshTurns{})
	return q
}

// extensions asks about the servers that were never used, about such skills, and about each hook.
func (a *asker) extensions() []question {
	var questions []question
	ask := func(kind lever.Extension, names []string, edit transcript.Edit) {
		var q question
		var drops []lever.Change
		var tokens int64
		for account, size := range a.labelled {
			if drop, _ := lever.DropOf(account); drop.Kind == kind && slices.Contains(names, drop.Name) {
				drops, tokens = append(drops, drop), tokens+size
			}
		}
		a.offer(&q, Advice{Edit: edit, Tokens: tokens}, drops...)
		questions = append(questions, q)
	}
	names := map[lever.Extension][]string{}
	for _, drop := range a.drops() {
		names[drop.Kind] = append(names[drop.Kind], drop.Name)
	}
	settings := &a.client.Settings
	servers := analyze.NeverUsed(a.ledger, transcript.BucketMCP, names[lever.Server])
	ask(lever.Server, servers, editFor(settings.DropServers, servers))
	skills := analyze.NeverUsed(a.ledger, transcript.BucketSkill, names[lever.Skill])
	ask(lever.Skill, skills, editFor(settings.DropSkills, skills))
	for _, event := range names[lever.Hook] {
		ask(lever.Hook, []string{event}, editFor(settings.DropHook, event))
	}
	return questions
}

// instructions asks about halving each large instruction file.
func (a *asker) instructions() (questions []question) {
	const kept, mostFiles = 50, 5
	for _, file := range a.files() {
		tokens := a.labelled[timeline.Account{Part: transcript.PartInstructions, Label: file}]
		if tokens < analyze.HeavyFileTokens || len(questions) == mostFiles {
			break
		}
		var q question
		edit := transcript.Edit{File: file, Text: "Cut it by half. Move what few tasks need into files that it names.", InWords: true}
		a.offer(&q, Advice{Edit: edit, Tokens: tokens}, lever.Trim{File: file, Percent: kept})
		questions = append(questions, q)
	}
	return questions
}
