# The GitHub App's manifest: what to ask for when registering it, and what the stand-in grants.
name: Slicewise
description: Turns a labelled issue into small, gated, merged pull requests.
public: false

# No `workflows` and no `administration`: Slicewise can neither change your CI nor bypass branch rules.
default_permissions:
  actions: write # dispatch and cancel runs, read their results
  checks: write # the gates
  contents: write # commit, merge, resolve review threads
  issues: write # sub-issues, labels, comments
  merge_queues: read # report the gates on queued commits
  metadata: read # who may write
  pull_requests: write # open and review pull requests
  statuses: read # wait for CI that reports by commit status

default_events:
  - check_run
  - check_suite
  - issue_comment
  - issues
  - merge_group
  - pull_request
  - pull_request_review
  - pull_request_review_comment
  - pull_request_review_thread
  - push
  - status
  - workflow_run
