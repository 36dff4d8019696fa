# The Slicewise App starts one run for each ticket. This file is yours: `slicewise init` never changes it again.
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

# These jobs run unreviewed code, so they may restore your caches but never save one.
cache-mode: read

concurrency:
  group: slicewise-${{ inputs.id }}
  cancel-in-progress: false

jobs:
  agent:
    name: agent
    if: inputs.kind == 'agent'
    runs-on: ubuntu-24.04
    timeout-minutes: 360 # only a backstop: `limits.runMinutes` is the time limit
    permissions:
      contents: read # the ticket and the code
      actions: read # earlier runs of the same ticket
      # id-token: write # only to sign in with no stored key
    steps:
      - name: Check out the default branch
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false

      # bubblewrap keeps agents and commands from the job's secrets. Ubuntu restricts the namespaces it needs,
      # and releases after 24.04 also restrict sandboxes inside it, such as Chrome's.
      - name: Set up isolation
        if: runner.environment == 'github-hosted' && runner.os == 'Linux'
        timeout-minutes: 6
        run: |
          for pause in 0 5 20; do
            command -v bwrap && break
            sleep "$pause"
            sudo timeout 50 apt-get update -qq || true
            sudo timeout 50 apt-get install -qq --no-install-recommends bubblewrap || true
          done
          bwrap --version
          sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0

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
          codex-path: ${{ vars.SLICEWISE_CODEX_PATH }}
          isolation: ${{ vars.SLICEWISE_ISOLATION }}
        env:
          # Set only those that you use. They stay in the Action's proxy, and no agent sees them.
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          # Prefer a key. A subscription has terms: https://code.claude.com/docs/en/legal-and-compliance
          CLAUDE_CODE_OAUTH_TOKEN: ${{ secrets.CLAUDE_CODE_OAUTH_TOKEN }}
          # For Bedrock, Vertex, Foundry, Azure OpenAI or no stored key, `slicewise init --sign-in` prints the lines.
          # For a gateway.
          ANTHROPIC_BASE_URL: ${{ vars.ANTHROPIC_BASE_URL }}
          ANTHROPIC_AUTH_TOKEN: ${{ secrets.ANTHROPIC_AUTH_TOKEN }}
          ANTHROPIC_CUSTOM_HEADERS: ${{ secrets.ANTHROPIC_CUSTOM_HEADERS }}
          CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS: ${{ vars.CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS }}
          OPENAI_BASE_URL: ${{ vars.OPENAI_BASE_URL }}
          OPENAI_CUSTOM_HEADERS: ${{ secrets.OPENAI_CUSTOM_HEADERS }}
          # If `setup` needs a private registry, uncomment this in both jobs.
          # SLICEWISE_REGISTRY_TOKEN: ${{ secrets.SLICEWISE_REGISTRY_TOKEN }}
          # If a submodule is private, uncomment this in both jobs.
          # SLICEWISE_SUBMODULE_TOKEN: ${{ secrets.SLICEWISE_SUBMODULE_TOKEN }}

      - name: Upload the result
        if: always()
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: slicewise-result
          path: ${{ runner.temp }}/slicewise-result/result.json
          if-no-files-found: error
          retention-days: 7

      # There are none without `transcripts: true` in the config. Every reader of the repository can download them.
      - name: Upload any transcripts
        if: always()
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: slicewise-transcripts
          path: ${{ runner.temp }}/slicewise-transcripts
          if-no-files-found: ignore
          retention-days: 3

  # This job runs the repository's own commands, and is given no secret.
  verify:
    name: verify
    if: inputs.kind == 'verify'
    runs-on: ubuntu-24.04
    timeout-minutes: 360 # only a backstop: `limits.runMinutes` is the time limit
    permissions:
      contents: read # the ticket and the code
      actions: read # earlier runs of the same ticket
    steps:
      - name: Check out the default branch
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false

      # bubblewrap keeps agents and commands from the job's secrets. Ubuntu restricts the namespaces it needs,
      # and releases after 24.04 also restrict sandboxes inside it, such as Chrome's.
      - name: Set up isolation
        if: runner.environment == 'github-hosted' && runner.os == 'Linux'
        timeout-minutes: 6
        run: |
          for pause in 0 5 20; do
            command -v bwrap && break
            sleep "$pause"
            sudo timeout 50 apt-get update -qq || true
            sudo timeout 50 apt-get install -qq --no-install-recommends bubblewrap || true
          done
          bwrap --version
          sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0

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
          isolation: ${{ vars.SLICEWISE_ISOLATION }}
        # env:
        #   SLICEWISE_REGISTRY_TOKEN: ${{ secrets.SLICEWISE_REGISTRY_TOKEN }}
        #   SLICEWISE_SUBMODULE_TOKEN: ${{ secrets.SLICEWISE_SUBMODULE_TOKEN }}

      - name: Upload the result
        if: always()
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: slicewise-result
          path: ${{ runner.temp }}/slicewise-result/result.json
          if-no-files-found: error
          retention-days: 7

      - name: Upload any screenshots
        if: always()
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: slicewise-screenshots
          path: ${{ runner.temp }}/slicewise-screenshots
          if-no-files-found: ignore
          retention-days: 30
