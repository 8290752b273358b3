name: tfsift
description: Writes a report on a Terraform or OpenTofu plan to the job's summary, and fails if the plan may not be applied.

inputs:
  plan:
    description: A saved plan, its JSON, or a folder of them.
    required: true
  deny:
    description: Queries, one a line. A change that matches fails the step. If this is empty, every change has to be approved.
    default: |
      risk:high !is:approved
      is:rejected
  review:
    description: The review file that holds the approvals.
  expect:
    description: Terragrunt's run report, or a list of the units that must have a plan.
  title:
    description: The title of the report, such as the environment.
  working-directory:
    description: The folder to run in, to which the other paths are relative.
    default: .

runs:
  using: composite
  steps:
    - name: Install tfsift, unless it is there
      shell: bash
      run: command -v tfsift || cargo install --locked --path "$GITHUB_ACTION_PATH"
    - name: Report and check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh"
      env:
        PLAN: ${{ inputs.plan }}
        DENY: ${{ inputs.deny }}
        REVIEW: ${{ inputs.review }}
        EXPECT: ${{ inputs.expect }}
        TITLE: ${{ inputs.title }}
