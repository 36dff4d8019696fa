# Do not edit: `slicewise init` replaces the files in this folder.
name: Slicewise
description: Runs one Slicewise ticket, and leaves its result for the workflow to upload.

inputs:
  id:
    description: The ticket's id.
    required: true
  blob:
    description: The git blob that holds the ticket.
    required: true
  kind:
    description: The ticket's kind, agent or verify.
    required: true
  token:
    description: Reads the ticket, the code and the list of runs. It is never passed to commands or agents.
    default: ${{ github.token }}
  claude-path:
    description: The path of an installed Claude Code. If empty, the Action installs the version it was tested with.
    default: ""
  codex-path:
    description: The path of an installed Codex. If empty, the Action installs the version it was tested with.
    default: ""
  isolation:
    description: Leave it empty. With off, agents and commands can read the job's secrets.
    default: ""

runs:
  using: node24
  main: index.cjs
