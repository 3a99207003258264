package sample

import (
	"fmt"
	"slices"
	"time"
)

// Demo writes ten days of work on four projects, with each kind of waste that convo points out.
func Demo(create Create) (Bill, error) {
	h := newHome(create)
	// The plans are small, so that one window is used up and the last is about to be.
	h.codexPlan, h.claudeCalls = subscribe(32*cent/10, 20*cent, charge{at: december(23, 10, 30), cost: 55 * cent}), []charge{}
	sessions := slices.Concat(billingStory(h.dice), storefrontStory(h.dice), pipelineStory(h.dice), platformStory(h.dice))
	slices.SortFunc(sessions, func(a, b session) int { return a.start.Compare(b.start) })
	for i := range sessions {
		h.record(&sessions[i])
	}
	h.writeClaudeReadings(subscribe(86*cent/10, 30*cent, charge{at: december(21, 9, 5), cost: 160 * cent}), sessions)
	return h.finish()
}

func december(day, hour, minute int) time.Time {
	return time.Date(2026, time.December, day, hour, minute, 0, 0, time.UTC)
}

func ask(pauseMinutes int, prompt, reply string, steps ...[]step) turn {
	return turn{pause: time.Duration(pauseMinutes) * time.Minute, prompt: prompt, reply: reply, steps: slices.Concat(steps...)}
}

func script(p *project, branch string, m model, start time.Time, title string, turns ...turn) session {
	return session{project: p, branch: branch, model: m, start: start, title: title, turns: slices.Values(turns)}
}

func (s session) opening(pullRequest int) session {
	s.pullRequest = pullRequest
	return s
}

func use(a action, subject string, bytes int) []step {
	return []step{{action: a, subject: subject, bytes: bytes, took: 1400 * time.Millisecond}}
}

// committing has the last command of some steps that succeeds go on to commit the work.
func committing(sha, subject string, steps []step) []step {
	for i := range slices.Backward(steps) {
		if s := &steps[i]; s.action == run && !s.failed {
			s.subject += fmt.Sprintf(" && git commit -am %q", subject)
			s.announcement = fmt.Sprintf("[work %s] %s\n", sha, subject)
			break
		}
	}
	return steps
}

func polling(times int) []step {
	return slices.Repeat([]step{{action: poll, subject: "b7f3k2", bytes: 160, took: 30 * time.Second}}, times)
}

func handOff(kind string, m model, description, reply string, steps []step) []step {
	task := turn{prompt: description + ". Report what you find, with file names.", reply: reply, steps: steps}
	return []step{{action: delegate, subject: description, child: &subagent{kind: kind, model: m, task: task}}}
}

// survey returns everyday steps without the edits.
func (d *dice) survey(p *project, steps int) []step {
	return slices.DeleteFunc(d.work(p, steps), func(s step) bool { return s.action == edit })
}

// billingStory has an oversized result, a compaction, long pauses and an MCP server that is never used.
func billingStory(d *dice) []session {
	p := billing()
	return []session{
		script(p, "feat/PAY-412-credit-notes", opus, december(14, 9, 12), "Add credit notes",
			ask(0, "Read ticket 412 and plan how credit notes fit the invoice model", "A credit note can be an invoice with negative lines and a link to the original.",
				use(askServer, "tracker__tool_0", 2600), d.survey(p, 14)),
			ask(6, "Go ahead, and keep all amounts in whole cents", "Credit notes are in, with a migration and tests for partial refunds.",
				committing("3f9c2ab", "Add credit notes", d.work(p, 42))),
			ask(95, "The tax on a partial credit is a cent off", "Tax is now rounded once for the note, not for each line.",
				committing("8d41e07", "Round tax once", d.work(p, 16))),
		).opening(418),
		script(p, "fix/PAY-431-dropped-invoices", opus, december(17, 8, 47), "Worker drops invoices under load",
			ask(0, "Find out why the worker drops invoices", "A lease expires while a slow batch is still running, and the second worker's write wins.",
				d.survey(p, 6), use(run, "kubectl logs worker --since=24h", 214_000),
				handOff("Explore", haiku, "Trace every path that acknowledges a job", "Three paths acknowledge; retry.go does so before the commit.", d.survey(p, 26)),
				d.work(p, 58)),
			ask(4, "Write a test that reproduces it before you fix anything", "TestLeaseExpiresMidBatch fails 20 times out of 20.", d.work(p, 24)),
			ask(82, "Now fix it: renew the lease while a batch runs", "The worker renews its lease every ten seconds and stops if it loses it.",
				committing("c72b5d9", "Renew the lease", d.work(p, 46))),
			ask(9, "Have the change reviewed, then open a pull request", "The review found one race, now mended. The pull request is open.",
				handOff("code-reviewer", sonnet, "Review the lease renewal for races", "Shutdown can race with a renewal; cancel the ticker first.", d.survey(p, 22)),
				d.work(p, 12), use(run, "gh pr create --fill", 90)),
		).opening(423),
		script(p, "fix/PAY-431-dropped-invoices", gpt61, december(18, 10, 5), "Second opinion on lease renewal",
			ask(0, "Review this branch against main and look for lost updates", "No update can be lost, but one error is swallowed in lease.go.", d.survey(p, 34)),
			ask(3, "Fix that one", "The error is returned and logged with the job id.", d.work(p, 9)),
		),
		script(p, "main", sonnet, december(22, 14, 20), "Year-end invoice numbering",
			ask(0, "Will invoice numbers restart correctly on 1 January?", "Not east of Greenwich: the year is taken in UTC.", d.survey(p, 17)),
			ask(5, "Use the seller's time zone and cover midnight with a test", "Numbers follow the seller's calendar, tested on both sides of midnight.", d.work(p, 27)),
		),
	}
}

// storefrontStory has a heavy instruction file, and a file that is read again and again.
func storefrontStory(d *dice) []session {
	p := storefront()
	schema := step{action: read, subject: "src/generated/schema.ts", bytes: 32_000, took: 40 * time.Millisecond, unchanged: true}
	var rereading []step
	for range 9 {
		rereading = slices.Concat(rereading, []step{schema}, d.work(p, 4))
	}
	return []session{
		script(p, "feat/one-page-checkout", opus, december(15, 9, 31), "One-page checkout",
			ask(0, "Merge the three checkout steps into one page", "Checkout is one page, and each section validates as you leave it.",
				handOff("Explore", haiku, "Map the state that the checkout steps share", "All shared state is in useCart.ts, except the address draft.", d.survey(p, 20)),
				d.work(p, 48)),
			ask(12, "The address form loses focus on every keystroke", "The form was defined inside its parent, and remounted on each render.", d.work(p, 13)),
			ask(140, "Make it work at phone width", "The summary folds away below 480 pixels.",
				committing("5ae80f4", "Merge the checkout steps", d.work(p, 21))),
		),
		script(p, "feat/one-page-checkout", sonnet, december(16, 13, 2), "Checkout accessibility pass",
			ask(0, "Check the new checkout with a keyboard and a screen reader in mind", "Errors are now announced, and the tab order follows the page.", d.work(p, 33)),
			ask(7, "Commit this and open a pull request", "The pull request is open.", d.work(p, 3), use(run, "gh pr create --fill", 90)),
		).opening(1207),
		script(p, "chore/api-v3", opus, december(21, 10, 14), "Move to version 3 of the orders API",
			ask(0, "Regenerate the API types and fix everything that breaks", "All 61 type errors are gone; prices now arrive as strings.",
				use(fetch, "https://example.com/orders/changelog", 9000), rereading),
			ask(11, "Run the whole end-to-end suite and wait for it", "All 84 tests pass.", use(run, "npx playwright test", 120), polling(26)),
		).opening(1215),
		script(p, "main", gpt61, december(23, 11, 40), "Lazy-load gallery images",
			ask(0, "The product page is slow on phones. Find the cause and fix it", "The gallery loaded every image at full size; now only the first is eager.", d.work(p, 44)),
		),
	}
}

// pipelineStory has a long job that is polled.
func pipelineStory(d *dice) []session {
	p := pipeline()
	return []session{
		script(p, "fix/DATA-77-late-refunds", gpt55, december(16, 8, 55), "Late refunds are missing from revenue",
			ask(0, "November revenue is 2% above the finance report. Why?", "Refunds that arrive over three days late fall outside the incremental window.", d.survey(p, 38)),
			ask(8, "Widen the window and add a test for a late refund", "The window follows the refund's date now.",
				committing("e16d93c", "Widen the refund window", d.work(p, 22))),
			ask(50, "Backfill November in staging and tell me when it is done", "The backfill finished, and November matches to the cent.",
				use(run, "python -m jobs.backfill --month 2026-11", 200), polling(38), d.survey(p, 4)),
		),
		script(p, "main", haiku, december(19, 16, 30), "Explain the nightly schedule",
			ask(0, "Which jobs run at night, and in what order?", "Orders, then refunds, then the models; the backfill runs only by hand.", d.survey(p, 11)),
		),
		script(p, "perf/orders-job", gpt55, december(23, 9, 8), "Speed up the orders job",
			ask(0, "The orders job takes 40 minutes. Profile it and make it quicker", "It fetched customers one by one; in batches it takes six minutes.",
				committing("92f7b1e", "Fetch customers in batches", d.work(p, 41))),
			ask(4, "Add a benchmark so that it stays that way", "A test now counts the queries for a thousand orders.", d.work(p, 12)),
		),
	}
}

func platformStory(d *dice) []session {
	p := platform()
	return []session{
		script(p, "feat/queue-alerts", sonnet, december(18, 14, 26), "Alert on queue age",
			ask(0, "Alert when the oldest invoice job is over ten minutes old", "The alert is added, and links to the runbook.", d.work(p, 24)),
			ask(3, "Roll it out to staging", "Staging has the alert, and it fired on a test job.", use(run, "scripts/deploy.sh staging", 300), polling(5)),
		).opening(96),
		script(p, "main", sonnet, december(20, 19, 3), "Renew the staging certificate",
			ask(0, "Staging shows an expired certificate", "The issuer named a deleted secret. The certificate is renewed.", d.work(p, 12)),
		),
		script(p, "feat/read-replica", opus, december(22, 9, 44), "Add a read replica",
			ask(0, "Add a read replica for reporting, and show me the plan first", "The plan adds four resources and changes none.",
				handOff("Plan", opus, "Plan a replica with no downtime", "Create it from the latest snapshot, then move the reporting user.", d.survey(p, 18)),
				d.work(p, 20)),
			ask(71, "Looks right. Point the pipeline's settings at it too", "Reporting reads from the replica.", d.work(p, 15)),
		),
	}
}
