# Installed as .github/workflows/slicewise.yml. The Slicewise App starts one run for each ticket.
# Add toolchain steps, services and variables as you need. Keep the file's name, the run-name, the
# inputs, the jobs' names and the artifact's name: the App finds its runs and results by them.
name: Slicewise
run-name: Slicewise ${{ inputs.id }}

on:
  workflow_dispatch:
    inputs:
      id:
        description: The ticket's id
        required: true
        type: string
      blob:
        description: The git blob that holds the ticket
        required: true
        type: string
      kind:
        description: The job to run, agent or verify
        required: true
        type: string

permissions: {}

# These jobs run unreviewed code, which must not write to caches that other workflows restore.
cache-mode: none

concurrency:
  group: slicewise-${{ inputs.id }}
  cancel-in-progress: false

jobs:
  agent:
    name: agent
    if: inputs.kind == 'agent'
    runs-on: ubuntu-latest
    timeout-minutes: 120
    permissions:
      contents: read # the ticket and the code
      actions: read # earlier runs of the same ticket
    steps:
      - name: Check out the default branch
        uses: actions/checkout@v7
        with:
          persist-credentials: false

      # ---- Your toolchain steps go here, the same in both jobs. For example:
      # - uses: actions/setup-node@v7
      #   with:
      #     node-version: 24
      #     package-manager-cache: false
      # ---- End of your toolchain steps.

      - name: Run the ticket
        uses: ./.github/actions/slicewise
        with:
          id: ${{ inputs.id }}
          blob: ${{ inputs.blob }}
          kind: agent
          claude-path: ${{ vars.SLICEWISE_CLAUDE_PATH }}
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          ANTHROPIC_BASE_URL: ${{ vars.ANTHROPIC_BASE_URL }}

      - name: Upload the result
        if: always()
        uses: actions/upload-artifact@v7
        with:
          name: slicewise-result
          path: ${{ runner.temp }}/slicewise-result/result.json
          if-no-files-found: error
          retention-days: 7

  # This job runs the repository's own commands, and is given no secret.
  verify:
    name: verify
    if: inputs.kind == 'verify'
    runs-on: ubuntu-latest
    timeout-minutes: 120
    permissions:
      contents: read # the ticket and the code
      actions: read # earlier runs of the same ticket
    steps:
      - name: Check out the default branch
        uses: actions/checkout@v7
        with:
          persist-credentials: false

      # ---- Your toolchain steps go here, the same in both jobs. For example:
      # - uses: actions/setup-node@v7
      #   with:
      #     node-version: 24
      #     package-manager-cache: false
      # ---- End of your toolchain steps.

      - name: Run the ticket
        uses: ./.github/actions/slicewise
        with:
          id: ${{ inputs.id }}
          blob: ${{ inputs.blob }}
          kind: verify

      - name: Upload the result
        if: always()
        uses: actions/upload-artifact@v7
        with:
          name: slicewise-result
          path: ${{ runner.temp }}/slicewise-result/result.json
          if-no-files-found: error
          retention-days: 7
