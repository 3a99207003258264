package mask

import (
	"bytes"
	"strings"
	"testing"

	"github.com/convo/convo/parse/transcript"
)

// random is made up. Keys are put together from it, so that secret scanners pass over this file.
const random = "Zq7Lm2Xc9Vb4Nw8Rt5Yp3Hd6Kf1Gs0JaUeIo"

// secrets has the part that must be masked between « and ».
func secrets() []string {
	lines := []string{
		"Deploy with «ghp_RANDOM» please", "«sk-ant-api03-RANDOM-ab_cd».", "use «sk-proj-RANDOM»", "(«sk-RANDOM»)", "«github_pat_11A_RANDOM»",
		"«glpat-RANDOM.01.abc».", "«AKIA" + "IOSFODNN7EXAMPLE»", "«AIzaRANDOM»", "«ya29.RANDOM»", "«xoxb-" + "1234567890-1234567890-abcdefghij»",
		"«sk_live_RANDOM»", "«hf_" + "abcdefghijklmnopqrstuvwxyzABCDEFGH»", "«npm_RANDOM»", "«SG.RANDOM.RANDOM»", "file_«ghp_RANDOM».txt",
		`"a\n«ghp_RANDOM»\nb"`, "next%3D«ghp_RANDOM»", "bot123456789:«AARANDOM»/send", "try «RANDOM» now", "«wJalrXUtnFEMI/K7MDeNG/bPxRfiCY3xAmP1eK9y»",
		"jwt «eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.RANDOM».",
		"-----BEGIN RSA PRIVATE KEY-----«\nRANDOM\nab==\n»-----END RSA PRIVATE KEY-----", "-----BEGIN PRIVATE KEY-----«\\nRANDOM\\nRANDOM» and so on",
		"postgres://app:«hunter2»@db/shop", "redis://:«p@ss»@cache", "amqp://app:«pa/ss»@mq:5672/", "https://«RANDOM»@github.com/a/b",
		"https://hooks.slack.com/services/«T01/B02/abc» x", "https://x.io/?page=2&api_key=«abc123»&q=1", "https://x.io/b?sv=1&sig=«RANDOM%3D»",
		"curl -H 'Authorization: Bearer «abc»' x.io", `{"Authorization": "Basic «dXNlcjpwYXNz»"}`, "Authorization: «RANDOM»", "with Bearer «RANDOM»",
		`-H "x-api-key: «abcd1234efgh»"`, "-H 'Cookie: «a=1; b=2»' x", "curl -u admin:«admin» x.io",
		"psql --password «hunter» db", "x --token=«abc» y", "x --api-key '«a b»' y", "mysql -u root -p«hunter» db", "sshpass -p «hunter» ssh -p 22 h",
		"docker login -u me -p «hunter»", "redis-cli -a «hunter» ping",
		"DB_PASSWORD=«hunter» make", "PGPASSWORD='«two words»' psql", "export STRIPE_KEY=«abcdef»; ls", "AWS_SECRET_ACCESS_KEY=«ab/cd+ef»",
		"SECRET_KEY_BASE=«0123456789abcdef0123»", `$env:API_TOKEN = "«abcdef»"`, `{\"password\":\"«hunter»\",\"a\":1}`, "password: «hunter»\nuser: me",
		`apiKey := "«abcdef»"`, "Server=db;Pwd=«hunter»;", "//registry/:_authToken=«abcdef»", "DB_PASS=«pässwörd» x",
		"X-Auth-Token: «abcdefghij»", `setx OPENAI_API_KEY "«abcdef123456»"`, "DB_PASSWORD=«ab&cd» && x", "API_KEY=«12345»",
		"my password is «hunter2».", "the API key is «0123456789abcdef0123456789abcdef»", "aws configure set aws_secret_access_key «abcdefghij0123456789»",
	}
	for i, line := range lines {
		lines[i] = strings.ReplaceAll(line, "RANDOM", random)
	}
	return lines
}

func split(line string) (before, secret, after string) {
	before, rest, _ := strings.Cut(line, "«")
	secret, after, _ = strings.Cut(rest, "»")
	return before, secret, after
}

func TestCredentialsAreMasked(t *testing.T) {
	for _, line := range secrets() {
		before, secret, after := split(line)
		want := before + "***" + after
		if got := Text(before + secret + after); got != want {
			t.Errorf("%s gives %s", line, got)
		}
		if again := Text(want); again != want {
			t.Errorf("%s is masked again, as %s", want, again)
		}
	}
}

func TestOrdinaryTextStays(t *testing.T) {
	for _, text := range []string{
		"git show 3f786850e387550fdab836ed7e6dc881de23001b", "session 550e8400-e29b-41d4-a716-446655440000", "toolu_01" + random,
		"sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08", "TestParseHTTP2ResponseWithTrailersAndBody",
		"pip install sk-learn-pipeline-helpers", "npm_config_registry_url", "hf_hub_download_with_retry", "task-management-system-2024-v2",
		"max_tokens=4096", "MAX_TOKEN=128000", "set GITHUB_TOKEN in the workflow", "API_KEY: missing", "token_count: 12", "TOKEN=$GITHUB_TOKEN", `PASSWORD="${DB_PASSWORD}"`, "API_KEY=<your key>", "TOKEN_FILE=/run/token", "PWD=/w/shop",
		"token = getToken()", "apiKey: process.env.API_KEY,", "password: string;", "if token == other", "Token::new", "sort_key=name", "key=value",
		"Fix the password reset page", "the token is expired", "Unexpected token: SyntaxError", "The password: it is never checked", "Bearer tokens expire",
		"add a --password flag", "gh auth login --with-token file", "docker login --password-stdin host", "mkdir -p src/a", "mysql -p shop",
		"docker run -u 1000:1000 -p 80:80 mysql", "git push -u origin main", "date -u +%H:%M", `grep "password=" config`,
		"http://localhost:3000/@me", "ssh://git@github.com:22/a/b", "https://docs.example.com/d/" + random, "http://[::1]:80/a@b",
		"cache key 3f786850e387550fdab836ed7e6dc881de23001b", "-----BEGIN PRIVATE KEY----- is its first line", "-----BEGIN CERTIFICATE-----",
		"src/components/V2/UserProfile/Settings/Tab3", "claude-opus-4-5-20251101", "see the pass…", `{"user_authorization":"high"}`, "",
	} {
		if got := Text(text); got != text {
			t.Errorf("%s gives %s", text, got)
		}
	}
}

func TestNoCutShowsAKey(t *testing.T) {
	for _, line := range secrets() {
		before, secret, after := split(line)
		text := before + secret + after
		for n := len(before); n < len(before)+len(secret); n++ {
			if got := string(AppendHead(nil, []byte(text), n)); strings.TrimRight(got, "*") != before {
				t.Errorf("the first %d bytes of %s give %s", n, line, got)
			}
		}
		// An excerpt that was cut before it was masked has less to go by.
		if at := strings.Index(secret, random); at >= 0 && !strings.Contains(before, "//") {
			cut := before + secret[:at+12] + "…"
			if got := Text(cut); got != before+"***…" {
				t.Errorf("%s gives %s", cut, got)
			}
		}
	}
	if got := Text("postgres://app:hunt…"); got != "postgres://app:***…" {
		t.Errorf("a cut password gives %s", got)
	}
}

func TestAStoredThreadIsMaskedInPlace(t *testing.T) {
	var thread transcript.Thread
	thread.Texts.Add([]byte("replaced since: ghp_" + random))
	thread.Title = thread.Texts.Add([]byte(strings.Repeat("a ", 60) + "ghp_" + random[:12] + "…"))
	after := thread.Texts.Add([]byte("plain"))
	thread.AddKind(transcript.ToolKind{Program: "ghp_" + random})
	if !Thread(&thread) || Thread(&thread) {
		t.Error("the first pass alone must change the thread")
	}
	if got := thread.Texts.Get(thread.Title); got != strings.Repeat("a ", 60)+"***…" || thread.Texts.Get(after) != "plain" {
		t.Errorf("the title is %q, and the next text %q", got, thread.Texts.Get(after))
	}
	if bytes.Contains(thread.Texts.Page(0), []byte(random[:4])) || thread.Kinds[0].Program != "***" {
		t.Errorf("a key is left in %q or %q", thread.Texts.Page(0), thread.Kinds[0].Program)
	}
}

func TestWithoutFolders(t *testing.T) {
	for _, path := range []string{"/a/m", "~/a/m", "./a/m", "C:/a/m", `C:\a\m`, `\\host\a\m`, "openai//a/m", "mlx/~/a/m/", "file:///a/m", "vllm/D:/a/m"} {
		if got := WithoutFolders(path); got != "m" {
			t.Errorf("%s gives %s", path, got)
		}
	}
	for name, want := range map[string]string{"clients/a/m.gguf": "m.gguf", "openai/gpt-5.1": "openai/gpt-5.1", "accounts/f/models/a": "accounts/f/models/a"} {
		if got := WithoutFolders(name); got != want {
			t.Errorf("%s gives %s", name, got)
		}
	}
}

func FuzzMaskingNeverLengthens(f *testing.F) {
	for _, line := range secrets() {
		before, secret, after := split(line)
		f.Add(before+secret+after, uint(len(before)+1))
	}
	f.Fuzz(func(t *testing.T, text string, n uint) {
		n %= uint(len(text) + 1)
		if len(Text(text)) > len(text) || len(AppendHead(nil, []byte(text), int(n))) > int(n) {
			t.Errorf("%q grew", text)
		}
	})
}

func BenchmarkText(b *testing.B) {
	text := "Run go test ./parse/internal/... -run TestLoad -count=1 and fix what fails in /w/shop/src/cart.ts: the total is wrong when a coupon is applied twice."
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Text(text)
	}
}
