"""A LangChain agent with Waymark as its memory.

pip install -r requirements.txt
export OPENAI_BASE_URL=http://localhost:11434/v1 OPENAI_MODEL=qwen3 OPENAI_API_KEY=none
python agent.py "We decided to use Postgres 16 for the orders database."
python agent.py "Which database do we use for orders?"
"""

import argparse
import json
import logging
import os
import subprocess

from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware
from langchain.messages import HumanMessage
from langchain_openai import ChatOpenAI

ROLES = {"human": "user", "ai": "assistant"}
EXTRACT_TIMEOUT_SECONDS = 300


class WaymarkMemory(AgentMiddleware):
    """Puts the block before each prompt, and files the conversation when the agent has answered."""

    def __init__(self, db, project, recall_timeout=5.0, inject=True):
        super().__init__()
        self.store = ["--db", db, "--project", project]
        self.recall_timeout = recall_timeout
        self.inject = inject

    def before_agent(self, state, runtime):
        prompt = state["messages"][-1]
        block = self.inject and self.waymark(["inject", "--query", prompt.text], self.recall_timeout)
        # The same id replaces the message, so later requests repeat these bytes and a provider's cache holds.
        return {"messages": [HumanMessage(f"{block}\n{prompt.text}", id=prompt.id)]} if block else None

    def after_agent(self, state, runtime):
        # Waymark strips its own block, and skips the turns that it has already filed.
        said = [message for message in state["messages"] if message.type in ROLES and message.text]
        lines = [json.dumps({"role": ROLES[message.type], "content": message.text}) + "\n" for message in said]
        self.waymark(["extract", "--input", "-"], EXTRACT_TIMEOUT_SECONDS, "".join(lines))

    def waymark(self, args, timeout, stdin=""):
        """Returns a command's output. On a non-zero exit or a timeout it warns and returns nothing."""
        command = ["waymark", *args, *self.store]
        try:
            return subprocess.run(
                command, input=stdin, stdout=subprocess.PIPE, encoding="utf-8", timeout=timeout, check=True
            ).stdout
        except (OSError, subprocess.SubprocessError) as error:
            logging.warning("Going on without waymark %s: %s", args[0], type(error).__name__)
            return ""


def main():
    parser = argparse.ArgumentParser(description="Answer one prompt, with memory.")
    parser.add_argument("prompt")
    parser.add_argument("--db", default="memory.db", help="the store file")
    parser.add_argument("--project", default="langchain-agent", help="a label for the store")
    parser.add_argument("--no-memory", action="store_true", help="leave the block out, for an A/B run")
    parser.add_argument("--recall-timeout", type=float, default=5.0, help="seconds that the prompt waits for memory")
    options = parser.parse_args()

    memory = WaymarkMemory(options.db, options.project, options.recall_timeout, inject=not options.no_memory)
    agent = create_agent(ChatOpenAI(model=os.environ["OPENAI_MODEL"], streaming=True), middleware=[memory])
    print(agent.invoke({"messages": [HumanMessage(options.prompt)]})["messages"][-1].text)


if __name__ == "__main__":
    main()
