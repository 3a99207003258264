package sheet

import (
	"regexp"
	"strings"
	"sync"
)

// An Endpoint is what an id says about where a cloud provider served the model.
type Endpoint uint8

// The endpoints, from the one that says least.
const (
	// Direct is for an id that names no cloud provider.
	Direct Endpoint = iota
	// Unstated is for a Bedrock or Vertex id that does not say whether the endpoint was regional.
	Unstated
	Global
	Regional
	GovCloud
)

// bedrockID splits a key such as us-anthropic-claude-opus-4-8 into a region, a maker and a model.
var bedrockID = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:(global|us-gov|us|eu|au|jp|apac|ca|in)-)?` +
		`(anthropic|openai|xai|zai|moonshotai|moonshot|minimax)--?((?:claude|gpt|grok|glm|kimi|minimax)-.+)`)
})

// EndpointOf takes an id as it was written, since only the dot tells Bedrock's openai.gpt-5.5 from
// a gateway's openai-gpt-5.5.
func EndpointOf(id string) Endpoint {
	parts := bedrockID().FindStringSubmatch(withoutRoute(Key(id)))
	if parts == nil {
		if strings.Contains(id, "@") {
			return Unstated
		}
		return Direct
	}
	switch region, maker := parts[1], parts[2]; {
	case region == "global":
		return Global
	case region == "us-gov":
		return GovCloud
	case region != "":
		return Regional
	case !strings.Contains(strings.ToLower(id), maker+"."):
		return Direct
	case maker == "anthropic":
		return Unstated
	}
	// Bedrock serves the other makers' models in the caller's region unless the id says "global".
	return Regional
}

// withoutVendor removes the region and the maker that Bedrock, and some gateways, put before a model.
func withoutVendor(key string) string {
	if parts := bedrockID().FindStringSubmatch(key); parts != nil {
		return parts[3]
	}
	return key
}
