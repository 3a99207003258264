package mask

// This file finds the credentials that are a part of a URL.

// urlPassword finds the password in "user:password@host", which begins at an offset. A long user
// with no password is a token.
func (s *scanner) urlPassword(from int) span {
	const longest = 2048
	colon, at, to := -1, -1, from
	for ; to < min(len(s.text), from+longest); to++ {
		c := s.text[to]
		// A password should have its slashes escaped, but often has not. Digits before a slash are a port.
		isSlash := c == '/' && (at >= 0 || colon < 0 || classesIn(s.text[colon+1:to])&^digit == 0)
		if isSlash || c <= ' ' || c == '"' || c == '\'' || c == '\\' || c == '`' || c == '[' && to == from {
			break
		}
		if c == ':' && colon < 0 && at < 0 {
			colon = to
		} else if c == '@' {
			at = to
		}
	}
	if at < 0 && s.isCutAt(to) && colon >= 0 && classesIn(s.text[colon+1:to])&^digit != 0 {
		at = to
	}
	switch secret := (span{colon + 1, at}); {
	case at < 0:
	case colon >= 0 && secret.found() && !isPlaceholder(s.of(secret)) && !isOneOf(s.of(secret), "x-oauth-basic"):
		return secret
	case looksRandom(s.text[from:at]):
		return span{from, at}
	}
	return span{}
}

// webhookSecret finds the rest of a Slack or Discord webhook's URL, with which anyone can post.
func (s *scanner) webhookSecret(word span) span {
	if !isWebhookFolder(s.of(word)) || !s.follows(word, "hooks.slack.com/") && !s.follows(word, "discord.com/api/") {
		return span{}
	}
	return span{word.to + 1, s.skip(word.to, inWord|base64Sign)}
}

func isWebhookFolder(word []byte) bool {
	return string(word) == "services" || string(word) == "webhooks"
}
