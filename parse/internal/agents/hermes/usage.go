package hermes

import (
	"cmp"
	"slices"

	"github.com/convo/convo/parse/internal/format"
	"github.com/convo/convo/parse/internal/sqlite"
	"github.com/convo/convo/parse/mask"
	"github.com/convo/convo/parse/transcript"
)

// counters are the usage of one model in one session. They grow in place.
type counters struct {
	model string
	// task is empty for the main loop.
	task              string
	tokens            transcript.Usage
	actual, estimated float64
	lastSeen          float64
}

func (d *database) counterColumns(table string, c *counters) []sqlite.Column {
	return []sqlite.Column{
		{Expression: d.tables.Text(table, "model"), Into: &c.model},
		{Expression: d.tables.Integer(table, "input_tokens"), Into: &c.tokens.Input},
		{Expression: d.tables.Integer(table, "output_tokens"), Into: &c.tokens.Output},
		{Expression: d.tables.Integer(table, "cache_read_tokens"), Into: &c.tokens.CacheRead},
		{Expression: d.tables.Integer(table, "cache_write_tokens"), Into: &c.tokens.CacheWrite5m},
		{Expression: d.tables.Integer(table, "reasoning_tokens"), Into: &c.tokens.Reasoning},
		{Expression: d.tables.Real(table, "actual_cost_usd"), Into: &c.actual},
		{Expression: d.tables.Real(table, "estimated_cost_usd"), Into: &c.estimated},
	}
}

func (d *database) readUsage() error {
	if d.tables[tableUsage] == nil {
		return nil
	}
	var (
		id string
		c  counters
	)
	columns := append(d.counterColumns(tableUsage, &c),
		sqlite.Column{Expression: d.tables.Text(tableUsage, "session_id"), Into: &id},
		sqlite.Column{Expression: d.tables.Text(tableUsage, "task"), Into: &c.task},
		sqlite.Column{Expression: d.tables.Real(tableUsage, "last_seen"), Into: &c.lastSeen})
	order := "coalesce(" + d.tables.Real(tableUsage, "first_seen") + ", 0), model"
	return d.db.Select(columns, sqlite.Ask(tableUsage+" ORDER BY "+order), func() error {
		if d.rows[id] == nil {
			d.rows[id] = &row{id: id}
		}
		d.rows[id].byModel = append(d.rows[id].byModel, c)
		return nil
	})
}

func (c *counters) stated() transcript.Money {
	return cmp.Or(format.Dollars(c.actual), format.Dollars(c.estimated))
}

// A sum is the usage of one model for one task, through any provider.
type sum struct {
	model, task string
	tokens      transcript.Usage
	stated      transcript.Money
	time        transcript.Time
}

// sums returns a row's usage, the earliest first. What the sessions table holds beyond the main loop's
// rows of the usage table is from before that table existed, or from code that only sets totals.
func (r *row) sums() (sums []sum, err error) {
	latest := timeOf(cmp.Or(r.lastMessage, r.ended, r.started))
	add := func(more sum) {
		at := slices.IndexFunc(sums, func(s sum) bool { return s.model == more.model && s.task == more.task })
		switch bad := format.CheckUsage(&more.tokens); {
		case bad != nil:
			err = bad
		case more.tokens.Total() == 0:
		case at < 0:
			sums = append(sums, more)
		default:
			sums[at].tokens.Add(&more.tokens)
			sums[at].stated, sums[at].time = sums[at].stated+more.stated, max(sums[at].time, more.time)
		}
	}
	rest := sum{model: r.main.model, tokens: r.main.tokens, stated: r.main.stated(), time: latest}
	for _, c := range r.byModel {
		c.tokens.Input = max(0, c.tokens.Input)
		add(sum{model: c.model, task: c.task, tokens: c.tokens, stated: c.stated(), time: cmp.Or(timeOf(c.lastSeen), latest)})
		if c.task == "" && format.CheckUsage(&c.tokens) == nil {
			rest.tokens.Subtract(&c.tokens)
			rest.stated -= c.stated()
		}
	}
	rest.tokens, rest.stated = rest.tokens.Floored(), max(0, rest.stated)
	add(rest)
	return sums, err
}

// usageSuffix keeps the id of a sum apart from that of its session or subagent, as the events of a watch need.
const usageSuffix = "/usage"

// bill adds a row's usage to its session.
func (s *session) bill(r *row) {
	sums, err := r.sums()
	s.warn(tableUsage, err)
	firstMain := slices.IndexFunc(sums, func(s sum) bool { return s.task == "" })
	for i, sum := range sums {
		// The main loop's first model has the row's own key. So a history that saw the row before the
		// usage table existed, when it named only its latest model, counts that usage once.
		id := r.id + usageSuffix
		if i != firstMain {
			// An id is in every output, so it holds no path of a local model.
			id += "/" + mask.WithoutFolders(sum.model) + "/" + sum.task
		}
		sum.tokens.Reasoning = min(sum.tokens.Reasoning, sum.tokens.Output)
		call := transcript.Call{Time: sum.time, Usage: sum.tokens, Stated: sum.stated, Purpose: purposeOf(sum.task), Grain: transcript.GrainSession}
		s.AddCall(call, []byte(id), transcript.Setting{Model: sum.model, Branch: r.branch})
		s.Touch(sum.time)
	}
}

func purposeOf(task string) transcript.Purpose {
	switch task {
	case "":
		return transcript.PurposeWork
	case "compression":
		return transcript.PurposeCompaction
	case "title_generation":
		return transcript.PurposeTitle
	default:
		return transcript.PurposeOther
	}
}
