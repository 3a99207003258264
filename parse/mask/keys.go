package mask

import "bytes"

// This file finds the credentials that show what they are, wherever they stand.

// shortestKey is the length of the shortest word that can be a whole key.
const shortestKey = 14

// A keyPrefix begins the keys of one provider.
type keyPrefix struct {
	text string
	// common is true if names begin so too, as in sk-learn or npm_config_cache. What follows the
	// prefix must then look random.
	common bool
	// also are the bytes that a key can hold besides letters, digits, - and _.
	also byteClass
}

// keyPrefixes lists the prefixes by their first byte.
var keyPrefixes = func() (table [128][]keyPrefix) {
	add := func(kind keyPrefix, prefixes ...string) {
		for _, kind.text = range prefixes {
			table[kind.text[0]] = append(table[kind.text[0]], kind)
		}
	}
	add(keyPrefix{},
		"sk-ant-", "sk-proj-", "sk-svcacct-", "sk-admin-", "sk-or-", // Anthropic, OpenAI, OpenRouter
		"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", // GitHub
		"AKIA", "AIza", "GOCSPX-", "LTAI", // AWS, Google, Alibaba
		"xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxc-", "xoxe-", "xapp-1-", // Slack
		"sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_", "sq0atp-", "sq0csp-", // Stripe, Square
		"shpat_", "shpca_", "shppa_", "shpss_", // Shopify
		"dop_v1_", "doo_v1_", "dor_v1_", "dckr_pat_", "pypi-AgE", "lin_api_", "sb_secret_", "tskey-",
		"glsa_", "lsv2_", "PMAK-", "NRAK-", "HRKU-", "ATATT3", "AGE-SECRET-KEY-1", "xkeysib-", "nvapi-")
	add(keyPrefix{also: dot}, "glpat-", "glptt-", "glrt-", "gldt-", "ya29.", "dp.pt.", "dp.st.", "pscale_tkn_", "pscale_pw_")
	add(keyPrefix{also: base64Sign}, "ABSK", "bedrock-api-key-", "sntrys_", "sntryu_", "glc_eyJ", "ops_eyJ")
	add(keyPrefix{common: true},
		"sk-", "sk_", "xai-", "gsk_", "csk-", "pplx-", "hf_", "r8_", "fw_", "tvly-", "pcsk_", // model and search providers
		"ASIA", "npm_", "rubygems_", "dapi", "sbp_", "ntn_", "secret_", "figd_", "nfp_", "rnd_", "re_", "pul-", "vcp_")
	add(keyPrefix{common: true, also: dot}, "SG.", "hvs.", "hvb.", "sk.eyJ")
	return table
}()

// keyIn returns the key that a word is or holds, as "env_ghp_..." does.
func (s *scanner) keyIn(word span) span {
	for at := word.from; at < word.to; at = s.skip(at, alphanumeric) + 1 {
		if key := s.keyAt(at); key.found() {
			return key
		}
	}
	switch before := s.at(word.from - 1); {
	case before == '%' && word.to-word.from > 2:
		// The word begins with the two digits of a URL's escape, such as %3D.
		return s.keyAt(word.from + 2)
	case before == '\\' && word.to-word.from > 5 && s.text[word.from] == 'u':
		// Or with an escape of JSON's, such as \u003d.
		return s.keyAt(word.from + 5)
	case before == ':' && s.isTelegramToken(word):
		return word
	}
	return s.bareKey(word)
}

func (s *scanner) keyAt(from int) span {
	if s.hasAt(from, "eyJ") {
		return s.webToken(from)
	}
	const shortestBody = 10
	for _, prefix := range keyPrefixes[s.text[from]] {
		if prefix.text[1] != s.at(from+1) || !s.hasAt(from, prefix.text) {
			continue
		}
		body := span{from + len(prefix.text), s.endOfKey(from+len(prefix.text), prefix.also)}
		if s.isCutAt(body.to) && body.found() && (!prefix.common || classesIn(s.of(body))&(upper|digit) != 0) ||
			body.to-body.from >= shortestBody && (!prefix.common || looksRandom(s.of(body))) {
			return span{from, body.to}
		}
	}
	return span{}
}

// endOfKey leaves out a full stop that follows the key.
func (s *scanner) endOfKey(from int, also byteClass) int {
	to := s.skip(from, inWord|also)
	for to > from && s.text[to-1] == '.' {
		to--
	}
	return to
}

// looksRandom tells the body of a key from words that are joined into a name.
func looksRandom(body []byte) bool {
	longest, run := 0, 0
	for _, c := range body {
		if run++; classes[c]&alphanumeric == 0 {
			run = 0
		}
		longest = max(longest, run)
	}
	held := classesIn(body)
	return longest >= 30 || held&digit != 0 && (longest >= 16 || len(body) >= 16 && held&letter == letter)
}

// webToken finds a JSON Web Token: parts in base64 joined by dots, of which the first is an object.
func (s *scanner) webToken(from int) span {
	token := span{from, s.endOfKey(from, dot)}
	if s.isCutAt(token.to) || token.to-token.from >= 30 && bytes.IndexByte(s.of(token), '.') > 0 {
		return token
	}
	return span{}
}

// isTelegramToken tells the second half of "123456789:AA...".
func (s *scanner) isTelegramToken(word span) bool {
	return classes[s.at(word.from-2)] == digit && s.hasAt(word.from, "AA") && (word.to-word.from >= 30 || s.isCutAt(word.to))
}

// bareKey finds a key with no prefix, such as an AWS secret key: 32 to 88 random letters and digits
// that stand alone. Hashes are spared, since they have letters of one case, and so is whatever is a
// part of a path or has a prefix of its own, as the ids of messages do.
func (s *scanner) bareKey(word span) span {
	const shortest, longest, shortestCut = 32, 88, 12
	if before := s.at(word.from - 1); classes[before]&(base64Sign|dot) != 0 || before == '\\' {
		return span{}
	}
	key := span{word.from, s.skip(word.from, alphanumeric|base64Sign)}
	length := key.to - key.from
	if key.to < word.to || length > longest || length < shortest && (length < shortestCut || !s.isCutAt(key.to)) {
		return span{}
	}
	// In random text the kind of character changes at two places in three, and in a name such as
	// parseHTTP2Response only where a word begins.
	changes, text := 0, s.of(key)
	for i := 1; i < len(text); i++ {
		was, is := classes[text[i-1]], classes[text[i]]
		if was != is && (was != upper || is != lower) && (was|is)&base64Sign == 0 {
			changes++
		}
	}
	if classesIn(text)&alphanumeric != alphanumeric || 3*changes < length {
		return span{}
	}
	return key
}

// privateKey finds what follows "-----BEGIN ... PRIVATE KEY-----", given the end of "-----BEGIN".
func (s *scanner) privateKey(from int) span {
	const dashes, longestKind, longestKey = "-----", 48, 16 << 10
	kind, _, closed := bytes.Cut(s.text[from:min(len(s.text), from+longestKind)], []byte(dashes))
	if !closed || !bytes.Contains(kind, []byte("PRIVATE KEY")) {
		return span{}
	}
	body := span{from: from + len(kind) + len(dashes)}
	rest := s.text[body.from:min(len(s.text), body.from+longestKey)]
	if end := bytes.Index(rest, []byte(dashes)); end >= 0 && s.hasAt(body.from+end, dashes+"END") {
		return span{body.from, body.from + end}
	}
	// Without its last line, the key goes on for as long as there are lines of base64.
	const shortestLine = 16
	for at := body.from; at < len(s.text); {
		switch line := s.skip(at, alphanumeric|base64Sign); {
		case s.isEscapedSpace(at):
			at += 2
		case s.text[at] <= ' ' || s.text[at] == '=' || s.text[at] == '\\':
			at++
		case s.hasAt(at, "Proc-Type:") || s.hasAt(at, "DEK-Info:"):
			at = s.skip(s.skip(s.skip(s.skip(at, inValue), blank), inValue)+1, inValue)
		case line-at >= shortestLine || line > at && line == len(s.text):
			at, body.to = line, line
		default:
			return body
		}
	}
	return body
}
