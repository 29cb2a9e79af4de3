// A one-turn agent with Waymark as its memory, using only the standard library.
//
//	export OPENAI_BASE_URL=http://localhost:11434/v1 OPENAI_MODEL=qwen3 OPENAI_API_KEY=none
//	go run . "We decided to use Postgres 16 for the orders database."
//	go run . "Which database do we use for orders?"
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"time"
)

// A message has the same shape in a chat request and in a plain transcript.
type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

var (
	db       = flag.String("db", "memory.db", "the store file")
	project  = flag.String("project", "go-harness", "a label for the store")
	noMemory = flag.Bool("no-memory", false, "leave the block out, for the other half of an A/B run")
	patience = flag.Duration("recall-timeout", 5*time.Second, "how long the prompt waits for memory")
)

func main() {
	flag.Parse()
	prompt := strings.Join(flag.Args(), " ")
	if prompt == "" {
		log.Fatal("Give a prompt.")
	}

	// The block goes in one place: before the person's words, in their message.
	content := prompt
	if !*noMemory {
		if block := waymark(*patience, nil, "inject", "--query", prompt); block != "" {
			content = block + "\n" + prompt
		}
	}
	reply, err := complete([]message{{"user", content}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(reply)

	var transcript bytes.Buffer
	for _, said := range []message{{"user", prompt}, {"assistant", reply}} {
		if err := json.NewEncoder(&transcript).Encode(said); err != nil {
			log.Fatal(err)
		}
	}
	waymark(5*time.Minute, &transcript, "extract", "--input", "-")
}

// waymark runs one command and returns its output. On a non-zero exit or a timeout it warns and returns nothing.
func waymark(timeout time.Duration, input io.Reader, args ...string) string {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	command := exec.CommandContext(ctx, "waymark", append(args, "--db", *db, "--project", *project)...)
	command.Stdin, command.Stderr, command.WaitDelay = input, os.Stderr, time.Second
	output, err := command.Output()
	if err != nil {
		log.Printf("Going on without waymark %s: %v", args[0], err)
		return ""
	}
	return string(output)
}

func complete(messages []message) (string, error) {
	body, err := json.Marshal(map[string]any{"model": os.Getenv("OPENAI_MODEL"), "messages": messages})
	if err != nil {
		return "", err
	}
	request, err := http.NewRequest(http.MethodPost, os.Getenv("OPENAI_BASE_URL")+"/chat/completions", bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", "Bearer "+os.Getenv("OPENAI_API_KEY"))
	response, err := (&http.Client{Timeout: 5 * time.Minute}).Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("the model answered %s", response.Status)
	}
	var answer struct{ Choices []struct{ Message message } }
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
		return "", err
	}
	if len(answer.Choices) == 0 {
		return "", errors.New("the model gave no reply")
	}
	return answer.Choices[0].Message.Content, nil
}
