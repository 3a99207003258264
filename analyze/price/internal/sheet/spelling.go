package sheet

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Key returns the form under which an id is looked up: in lower case, with dashes for dots.
func Key(id string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(id)), ".", "-")
}

// routes are the makers and gateways whose names may stand before an id, with a slash.
const routes = " anthropic openai google gemini models deepseek xai x-ai moonshot moonshotai zai z-ai minimax" +
	" mistral mistralai dashscope qwen alibaba openrouter bedrock amazon-bedrock invoke converse vertex vertex_ai" +
	" google-vertex google-vertex-anthropic azure azure_ai github-copilot github_copilot openai-codex opencode vercel" +
	" opencode-go kimi-code kimi-coding kimi-for-coding zai-coding-plan minimax-coding-plan bedrock_mantle "

var (
	revisionSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(-v\d(:\d)?|:0|-latest)$`) })
	effortSuffix   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(-(thinking|low|medium|high|xhigh|extra-high))+$`) })
	dateSuffix     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`-20\d\d-?[01]\d-?[0-3]\d$`) })
)

func among(words, word string) bool { return strings.Contains(words, " "+word+" ") }

// Spellings returns the keys under which a model may be listed, from the id itself to its plainest form.
// Only known decorations are removed, since ids that merely share a prefix can differ widely in price.
func Spellings(id string) []string {
	key := Key(id)
	keys := []string{key}
	for _, plainer := range [...]func(string) string{withoutWindow, withoutRoute, withoutVendor, withoutRevision, withoutEffort, withoutDate, inClaudeOrder} {
		key = plainer(key)
		keys = append(keys, key)
	}
	return slices.Compact(keys)
}

// WithoutMode splits a plain key such as gpt-5-5-fast into a model and the tier that the last word
// stands for. Clients and gateways name the modes of Anthropic's and OpenAI's models in this way.
// For other makers "-fast" is a model of its own, as in grok-4-fast.
func WithoutMode(key string) (model, tier string, found bool) {
	at := strings.LastIndexAny(key, "-:")
	if at < 0 || !IsClaude(key) && !isOpenAI(key) {
		return "", "", false
	}
	switch model, mode := key[:at], key[at+1:]; {
	case among(" fast priority ultrafast flex batch ", mode):
		return model, mode, true
	case mode == "pro" && isOpenAI(key) && generation(key) >= 506:
		// From GPT-5.6 on, "pro" is a way of reasoning that costs the model's usual rates.
		return model, "", true
	}
	return "", "", false
}

// plainest returns the last of an id's spellings.
func plainest(id string) string {
	keys := Spellings(id)
	return keys[len(keys)-1]
}

// IsClaude reports whether a plain key is that of an Anthropic model.
func IsClaude(key string) bool { return strings.HasPrefix(key, "claude-") }

func withoutWindow(key string) string { return strings.TrimSuffix(key, "[1m]") }

func withoutRoute(key string) string {
	if strings.HasPrefix(key, "arn:") || strings.HasPrefix(key, "projects/") {
		return key[strings.LastIndexByte(key, '/')+1:]
	}
	for {
		route, rest, found := strings.Cut(key, "/")
		if !found || !among(routes, route) {
			return key
		}
		key = rest
	}
}

func withoutRevision(key string) string {
	key, _, _ = strings.Cut(key, "@")
	// Elsewhere "-v3" and "-latest" are part of a model's name, as they are in "claude-v1".
	if plain := revisionSuffix().ReplaceAllString(key, ""); IsClaude(plain) {
		return plain
	}
	return key
}

// withoutEffort drops the words by which some clients name a way of reasoning, as in gpt-5-high or
// claude-opus-4-7-thinking-medium. For other makers they name a model, as in kimi-k2-thinking.
func withoutEffort(key string) string {
	if !IsClaude(key) && !isOpenAI(key) && !strings.HasPrefix(key, "gemini-") {
		return key
	}
	return effortSuffix().ReplaceAllString(key, "")
}

func withoutDate(key string) string { return dateSuffix().ReplaceAllString(key, "") }

// inClaudeOrder puts family and version as Anthropic does: claude-3-7-sonnet, but claude-opus-4-5.
func inClaudeOrder(key string) string {
	if !IsClaude(key) {
		return key
	}
	words := strings.Split(key, "-")[1:]
	family, numbers := words[0], words[1:]
	if isNumber(family) {
		family, numbers = words[len(words)-1], words[:len(words)-1]
	}
	if isNumber(family) || len(numbers) == 0 || len(numbers) > 2 || !isNumber(strings.Join(numbers, "")) {
		return key
	}
	version := strings.TrimSuffix(strings.Join(numbers, "-"), "-0")
	if numbers[0] == "3" {
		return "claude-" + version + "-" + family
	}
	return "claude-" + family + "-" + version
}

func isNumber(word string) bool { return word != "" && strings.Trim(word, "0123456789") == "" }

// generation returns the first version in a plain key, times 100: 405 for claude-opus-4-5.
func generation(key string) int {
	words := strings.Split(key, "-")
	first := slices.IndexFunc(words, isNumber)
	if first < 0 || len(words[first]) > 2 {
		return 0
	}
	major, _ := strconv.Atoi(words[first])
	if first+1 == len(words) || len(words[first+1]) > 2 {
		return major * 100
	}
	minor, _ := strconv.Atoi(words[first+1])
	return major*100 + minor
}
