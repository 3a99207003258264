package sample

func billing() *project {
	return &project{
		name: "billing",
		files: []string{
			"worker/worker.go", "worker/retry.go", "worker/worker_test.go", "invoice/invoice.go", "invoice/tax.go",
			"invoice/invoice_test.go", "invoice/credit.go", "queue/lease.go", "queue/lease_test.go", "store/postgres.go",
			"store/queries.sql", "api/handlers.go", "api/openapi.yaml", "docs/runbook.md",
		},
		commands: []string{
			"go test ./worker/... -run TestRetry -count=1", "go test ./... 2>&1 | tail -40", "go vet ./... && go build ./...",
			"cd invoice && go test -race .", "git diff --stat", "git log --oneline -15 -- worker", "make lint",
			`psql billing_dev -c "select state, count(*) from invoices group by 1"`,
		},
		instructions: 6000,
		servers:      []server{{"tracker", 4}, {"dashboards", 34}},
	}
}

func storefront() *project {
	return &project{
		name: "storefront",
		files: []string{
			"src/checkout/Checkout.tsx", "src/checkout/Address.tsx", "src/checkout/Payment.tsx", "src/checkout/useCart.ts",
			"src/checkout/checkout.test.tsx", "src/checkout/checkout.css", "src/catalog/Gallery.tsx", "src/catalog/Search.tsx",
			"src/lib/money.ts", "src/lib/client.ts", "e2e/checkout.spec.ts", "package.json",
		},
		commands: []string{
			"npm test -- --run checkout", "npm run lint -- --fix", "npx tsc --noEmit", "npm run build 2>&1 | tail -30",
			"CI=1 npx playwright test e2e/checkout.spec.ts", "git status --short", "git diff src/checkout",
		},
		instructions: 58_000,
	}
}

func pipeline() *project {
	return &project{
		name: "pipeline",
		files: []string{
			"jobs/orders.py", "jobs/refunds.py", "jobs/backfill.py", "jobs/schedule.py", "models/revenue.sql",
			"models/sessions.sql", "tests/test_orders.py", "tests/test_backfill.py", "pyproject.toml",
		},
		commands: []string{
			"pytest -x -q tests", "pytest tests/test_backfill.py -k late", "ruff check . && ruff format --check .",
			"timeout 120 python -m jobs.orders --dry-run", "dbt build --select revenue+", "git diff --stat",
		},
		instructions: 3500,
	}
}

func platform() *project {
	return &project{
		name: "platform",
		files: []string{
			"cluster/main.tf", "cluster/variables.tf", "database/replica.tf", "charts/worker/values.yaml",
			"charts/ingress/values.yaml", "alerts/queue.yaml", "scripts/deploy.sh", "README.md",
		},
		commands: []string{
			"terraform -chdir=cluster plan -no-color", "terraform fmt -check -recursive", "helm lint charts/worker",
			"kubectl -n staging get pods", "kubectl -n staging describe deploy worker", "git diff",
		},
		instructions: 2500,
	}
}
