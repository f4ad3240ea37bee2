"""Runs the failing and the fixed example of every explanation."""

import re
import shlex

from harness import RESOURCES, CommandTest, problems

EXAMPLE = re.compile(r"^```(cuda|cpp|log) (fails|fixed) ?(.*?)\n(.*?)^```", re.M | re.S)
ENTRIES = sorted((RESOURCES / "explain").glob("*/*.md"))


class Catalogue(CommandTest):
    def show(self, language, arguments, text):
        if language == "log":
            return self.command("explain", stdin=text)
        name = "example.cpp" if language == "cpp" else "example.cu"
        (self.folder / name).write_text(text)
        verb, *rest = shlex.split(arguments or "check")
        return self.command(verb, name, *rest)

    def test_examples_show_their_entry_and_its_cure(self):
        complete = 0
        for entry in ENTRIES:
            examples = EXAMPLE.findall(entry.read_text())
            complete += {outcome for _, outcome, _, _ in examples} == {"fails", "fixed"}
            for language, outcome, arguments, text in examples:
                with self.subTest(entry=entry.stem, outcome=outcome):
                    report = self.show(language, arguments, text)
                    topics = {found.get("topic") or found["id"]: found for found in report["findings"]}
                    if outcome == "fails":
                        self.assertIn(entry.stem, list(topics), report["complaint"])
                        placeholders = set(re.findall(r"\{[a-z_-]+\}", entry.read_text().split("```")[0]))
                        self.assertEqual([name for name in placeholders if name in topics[entry.stem]["explanation"]],
                                         [])
                    else:
                        self.assertNotIn(entry.stem, list(topics))
                        self.assertEqual(problems(report) if language != "log" else [], [])
        self.assertGreaterEqual(complete, 100)
