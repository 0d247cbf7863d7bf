"""Prints the man page, made from the command's --help texts so that the two cannot differ.

Usage: man_page.py MPIPROF MANUAL_FOLDER
"""

import re
import subprocess
import sys
import textwrap


def output_of(*command: str) -> str:
    return subprocess.check_output(command, universal_newlines=True)


def escaped(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("|", r"|\:")
    return re.sub(r"^(?=[.'])", r"\\&", text, flags=re.MULTILINE)


def print_verbatim(lines: str) -> None:
    print(".PP\n.nf", escaped(textwrap.dedent(lines)), ".fi", sep="\n")


def print_options(lines: str) -> None:
    for line in lines.splitlines():
        if line.startswith("      "):
            print(escaped(line.strip()))
        else:
            print(rf".TP{chr(10)}\fB{escaped(line.strip())}\fR")


def print_help(text: str) -> None:
    for paragraph in text.strip().split("\n\n"):
        title, _, body = paragraph.partition("\n")
        if title.startswith("Usage:"):
            print_verbatim(paragraph.replace("Usage:", " " * len("Usage:")))
        elif title.startswith("Options"):
            print_options(body)
        elif title.endswith(":"):
            print(".PP", escaped(title), ".RS", sep="\n")
            print_verbatim(body)
            print(".RE")
        else:
            print(".PP", escaped(paragraph), sep="\n")


def main(mpiprof: str, manual_folder: str) -> None:
    overview = output_of(mpiprof, "--help")
    print(f'.TH MPIPROF 1 "" "{output_of(mpiprof, "--version").strip()}"\n.nh\n.ad l')
    print(".SH NAME\nmpiprof \\- profile MPI and OpenMP jobs\n.SH SYNOPSIS")
    usage, _, description = overview.partition("\n\n")
    print_help(usage)
    print(".SH DESCRIPTION")
    print_help(description)
    print(".SH COMMANDS")
    for command in re.findall(r"^  (\w+) +[A-Z]", overview, flags=re.MULTILINE):
        print(f".SS mpiprof {command}")
        print_help(output_of(mpiprof, command, "--help"))
    print(".SH ENVIRONMENT\nEach option of mpiprof run sets the variable that is named beside it.",
          "The variables also work where libmpiprof.so is preloaded or linked.",
          "With MPIPROF_LOG_DIR, a job that has neither mpiprof run nor MPIPROF_OUTPUT prints",
          "nothing, and saves its profile in that folder for mpiprof list.")
    print(".SH EXIT STATUS\nUnless a command says otherwise: 0 on success, 1 on failure, and 2 for",
          "a usage error.")
    print(".SH SEE ALSO\nThe manual, which starts at",
          escaped(f"{manual_folder}/README.md").replace("/", r"/\:"))


if __name__ == "__main__":
    main(*sys.argv[1:])
