package mask

import "bytes"

// This file finds the credentials that are known by what stands before them.

// longestName bounds the work spent on a word that may be a name.
const longestName = 80

// A value is what a name, flag or header was given.
type value struct {
	span
	quoted bool
}

// valueAfter returns the secret that a word announces.
func (s *scanner) valueAfter(word span) span {
	at := word.to
	switch next := s.at(at); {
	case at-word.from > longestName:
		return span{}
	case next == ' ' && classes[s.at(at+1)]&inWord != 0:
		return s.inSentence(word)
	case next == '/':
		return s.webhookSecret(word)
	case next == ':' && s.hasAt(at, "://"):
		return s.urlPassword(at + len("://"))
	}
	// A name may be quoted, as in JSON, and that JSON may be inside a string.
	for c := s.at(at); at < word.to+4 && (c == '"' || c == '\'' || c == '\\' || c == ']' || c == '*' || c == '`'); c = s.at(at) {
		at++
	}
	sign := s.skip(at, blank)
	switch c := s.at(sign); {
	case c != '=' && c != ':':
		if s.at(word.to) == ' ' {
			return s.inSentence(word)
		}
		return span{}
	case s.hasAt(sign, ":=") || s.hasAt(sign, "=>"):
		return s.assigned(word, sign+2, false)
	case s.at(sign+1) == c:
		return span{} // a comparison, or a path such as Token::new
	default:
		return s.assigned(word, sign+1, c == '=' && sign == at)
	}
}

// assigned returns the value that begins at an offset, if its name makes it a secret. tight is true
// for NAME=value, which is sure to be a setting. With spaces or a colon it may be code or a sentence.
func (s *scanner) assigned(name span, from int, tight bool) span {
	start := s.skip(from, blank)
	if isOneOf(s.of(name), "cookie", "set-cookie") {
		return s.cookies(start)
	}
	kind := secrecyOf(s.of(name))
	if kind == public || tight && start > from {
		return span{}
	}
	v := s.valueAt(start)
	if rest, ok := s.afterScheme(v); ok {
		v, tight, kind = rest, true, max(kind, token)
	}
	if before := s.at(name.from - 1); tight && !v.quoted && before != '?' && before != '&' {
		// Outside a URL's query, an ampersand in the middle is a part of the value.
		for s.at(v.to) == '&' && classes[s.at(v.to+1)]&inValue != 0 {
			v.to = s.skip(v.to+1, inValue)
		}
	}
	const shortestHeader = 8
	if s.isSecret(v, kind, tight || v.quoted || isSettingName(s.of(name)) && v.to-v.from >= shortestHeader) {
		return v.span
	}
	return span{}
}

// afterScheme returns the credential in a header's value such as "Bearer abc".
func (s *scanner) afterScheme(v value) (value, bool) {
	end := s.skip(v.from, inWord)
	if s.at(end) != ' ' || !isOneOf(s.text[v.from:end], "bearer", "basic", "token", "bot", "apikey", "api-key", "key", "negotiate", "ntlm", "oauth", "ssws") {
		return v, false
	}
	return s.valueAt(s.skip(end, blank)), true
}

// isSecret judges a value. If it is not sure to be a setting, it must also look like a secret.
func (s *scanner) isSecret(v value, kind secrecy, sure bool) bool {
	text := s.of(v.span)
	if len(text) == 0 || isPlaceholder(text) || !v.quoted && isCode(text, sure) || kind != password && isPath(text) {
		return false
	}
	held, cut := classesIn(text), s.isCutAt(v.to)
	switch {
	case kind == doubtful:
		return held&blank == 0 && (looksRandom(text) || cut && held&digit != 0)
	case sure || cut:
		return kind == password || held&^digit != 0 || len(text) >= 5
	case kind == password:
		return held&(digit|symbol|joiner) != 0 || s.at(v.to) < ' ' && held&dot == 0 || s.isEscapedSpace(v.to)
	default:
		return held&digit != 0 && len(text) >= 8 || looksRandom(text)
	}
}

// isPlaceholder tells a value that only stands for a secret, or that says whether there is one.
func isPlaceholder(text []byte) bool {
	if text[0] == '$' && len(text) > 1 {
		variable := classesIn(text[1:])
		return text[1] == '{' || text[1] == '(' || variable&digit == 0 || variable&lower == 0
	}
	return bytes.IndexByte([]byte("<{[($"), text[0]) >= 0 || text[0] == '%' && text[len(text)-1] == '%' ||
		len(bytes.Trim(text, "*.")) == 0 ||
		isOneOf(text, "true", "false", "null", "nil", "none", "undefined", "yes", "no", "on", "off", "string", "str", "required", "include", "omit")
}

// isCode tells an expression that fetches a secret, such as getToken() or process.env.API_KEY.
func isCode(text []byte, sure bool) bool {
	head := text
	call := bytes.IndexAny(text, "([")
	if call >= 0 {
		head = text[:call]
	}
	held := classesIn(head)
	return held&^(letter|joiner|dot) == 0 && (call >= 0 || held&dot != 0 && (!sure || bytes.Contains(head, []byte("env."))))
}

func isPath(text []byte) bool {
	return bytes.HasPrefix(text, []byte("./")) || bytes.HasPrefix(text, []byte("../")) || bytes.HasPrefix(text, []byte("~/")) ||
		text[0] == '/' && !looksRandom(text)
}

// valueAt returns the value that begins at an offset, without its quotes.
func (s *scanner) valueAt(from int) value {
	opening := from
	for opening < from+3 && s.at(opening) == '\\' {
		opening++
	}
	if quote := s.at(opening); quote == '"' || quote == '\'' || quote == '`' && s.at(from-1) != '=' {
		return s.quotedValue(s.text[from:opening+1], opening+1)
	}
	to := s.skip(from, inValue)
	// Letters outside ASCII belong to a value. So does a comma or a bracket in the middle of it.
	for c := s.at(to); c >= 0x80 || to > from && (c == ',' || c == ')' || c == ']' || c == '}') && classes[s.at(to+1)]&inValue != 0; c = s.at(to) {
		to = s.skip(to+1, inValue)
	}
	return value{span: span{from, to}}
}

// quotedValue reads up to the closing quote, which is spelled like the opening one, or to the end of the line.
func (s *scanner) quotedValue(quote []byte, from int) value {
	const longest = 4096
	to := from
	for ; to < min(len(s.text), from+longest) && s.text[to] != '\n'; to++ {
		if bytes.HasPrefix(s.text[to:], quote) && s.text[to-1] != '\\' {
			break
		}
	}
	// The quote closed a string that held the name, as in grep "password=" config.
	if c := s.at(from); c == ' ' || c == ',' || c == ')' || c == '}' || c == ';' {
		to = from
	}
	return value{span{from, to}, true}
}

// inSentence finds the secret in "the password is x", "Bearer x" or "set aws_secret_access_key x".
func (s *scanner) inSentence(word span) span {
	if !mayNameSecret(s.of(word)) {
		return span{}
	}
	kind := secrecyOf(s.of(word))
	if kind == public {
		return span{}
	}
	from := s.skip(word.to, blank)
	for _, link := range [...]string{"is ", "is: ", "to "} {
		if s.hasAt(from, link) {
			from += len(link)
		}
	}
	v := s.valueAt(from)
	for !v.quoted && v.found() && s.text[v.to-1] == '.' {
		v.to--
	}
	text := s.of(v.span)
	held := classesIn(text)
	mixed := held&digit != 0 && held&letter != 0 && held&(blank|dot) == 0
	switch {
	case !v.found() || isPlaceholder(text) || isPath(text):
	case (kind == password || kind == token && isSettingName(s.of(word))) && (v.quoted || mixed && len(text) >= 6 && held&base64Sign == 0),
		held&blank == 0 && looksRandom(text) && (kind != doubtful || held&letter == letter || endsWith(s.of(word), "bearer") || s.follows(word, "api ")),
		mixed && s.isCutAt(v.to):
		return v.span
	}
	return span{}
}

// follows reports whether some lower-case text, in any case, stands just before a word.
func (s *scanner) follows(word span, text string) bool { return endsWith(s.text[:word.from], text) }

// cookies returns the value of a Cookie header, which runs to the end of its quotes or its line.
func (s *scanner) cookies(from int) span {
	if v := s.valueAt(from); v.quoted {
		from = v.from
	}
	to := s.skip(from, inValue)
	if !bytes.Contains(s.text[from:to], []byte("=")) {
		return span{}
	}
	for s.hasAt(to, "; ") {
		to = s.skip(to+2, inValue)
	}
	return span{from, to}
}
