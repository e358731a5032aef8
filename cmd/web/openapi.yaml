openapi: 3.0.3
info:
  title: git dex serve
  version: "1"
  description: |
    Starts, follows and answers the runs of one repository. Text in a reply may come from an agent or
    from the repository: show it as text. A body is JSON of at most 1 MiB.
security: [{bearer: []}, {query: []}]
paths:
  /api/openapi.yaml:
    get:
      summary: This file
      responses:
        "200": {description: The description, content: {application/yaml: {schema: {type: object}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/repository:
    get:
      summary: The checkout that is served
      responses:
        "200":
          description: The checkout
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [name, root, branch]
                properties: {name: {type: string}, root: {type: string}, branch: {type: string, description: Empty on a detached HEAD}}
        default: {$ref: "#/components/responses/Error"}
  /api/events:
    get:
      summary: Follow the list of runs
      responses:
        "200":
          description: Each message's data is the array that `GET /api/runs` gives. One comes at once, and one after each change.
          content: {text/event-stream: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Error"}
  /api/runs:
    get:
      summary: The latest runs, newest first, whoever started them
      parameters: [{$ref: "#/components/parameters/limit"}]
      responses:
        "200": {description: The runs without `callList` and `summary`, content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Run"}}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      summary: Start a run
      description: "With `Accept: text/event-stream` the reply is the run's stream. The run goes on if the client leaves."
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Start"}}}}
      responses:
        "200":
          description: The run has ended, or this is its stream. `Location` names the run.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Run"}}
            text/event-stream: {schema: {type: string}}
        "202": {$ref: "#/components/responses/Live"}
        default: {$ref: "#/components/responses/Error"}
  /api/runs/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      summary: One run
      parameters: [{name: wait, in: query, schema: {type: boolean}, description: Reply once the run has ended or waits for a person}]
      responses:
        "200": {$ref: "#/components/responses/Run"}
        default: {$ref: "#/components/responses/Error"}
  /api/runs/{id}/events:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      summary: A run's events from its start, and then as they happen
      parameters: [{name: Last-Event-ID, in: header, schema: {type: integer, minimum: 0}, description: Resume after this event}]
      responses:
        "200":
          description: |
            A message with no name has an id, and an Event as its data. A `waiting` message has the Run, and
            says that it needs a person. An `end` message has the Run, and is the last: close the EventSource.
            A run whose log is not on this machine has only `end`.
          content: {text/event-stream: {schema: {type: string}}}
        default: {$ref: "#/components/responses/Error"}
  /api/runs/{id}/screenshots/{name}:
    parameters:
      - {$ref: "#/components/parameters/id"}
      - {name: name, in: path, required: true, schema: {type: string}, description: "The `image.name` of a `screenshot` event"}
    get:
      summary: A screenshot that an agent took in its browser
      responses:
        "200":
          description: The image
          content: {image/png: {}, image/jpeg: {}}
        default: {$ref: "#/components/responses/Error"}
  /api/runs/{id}/cancel:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      summary: Stop a run that is `cancellable`, and reply once it has stopped
      responses:
        "200": {$ref: "#/components/responses/Run"}
        default: {$ref: "#/components/responses/Error"}
  /api/runs/{id}/answers:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      summary: Answer the planner's questions
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [answers]
              properties: {answers: {type: array, items: {type: string}, description: One for each question. An empty one lets the planner decide.}}
      responses:
        "200": {$ref: "#/components/responses/Run"}
        default: {$ref: "#/components/responses/Error"}
  /api/plans:
    get:
      summary: The latest plans, drafts included
      parameters: [{$ref: "#/components/parameters/limit"}]
      responses:
        "200": {description: The plans, content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Plan"}}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/plans/{name}:
    parameters: [{$ref: "#/components/parameters/name"}]
    get:
      summary: One plan, and the state of its groups
      parameters: [{name: branch, in: query, schema: {type: string}, description: "Where to read progress; by default dex/NAME if it exists"}]
      responses:
        "200": {description: The plan, content: {application/json: {schema: {$ref: "#/components/schemas/Plan"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/plans/{name}/approve:
    parameters: [{$ref: "#/components/parameters/name"}]
    post:
      summary: Approve a draft. A run of this server that waits for it goes on; no run is started.
      requestBody: {$ref: "#/components/requestBodies/Verdict"}
      responses:
        "200": {$ref: "#/components/responses/Decided"}
        default: {$ref: "#/components/responses/Error"}
  /api/plans/{name}/reject:
    parameters: [{$ref: "#/components/parameters/name"}]
    post:
      summary: Reject a draft. A run of this server that waits for it ends.
      requestBody: {$ref: "#/components/requestBodies/Verdict"}
      responses:
        "200": {$ref: "#/components/responses/Decided"}
        default: {$ref: "#/components/responses/Error"}
  /api/plans/{name}/revise:
    parameters: [{$ref: "#/components/parameters/name"}]
    post:
      summary: Send `feedback` on a draft that a run of this server waits for
      requestBody: {$ref: "#/components/requestBodies/Verdict"}
      responses:
        "200": {$ref: "#/components/responses/Decided"}
        default: {$ref: "#/components/responses/Error"}
  /api/findings:
    get:
      summary: The findings of a branch's last review, each with its hunk
      parameters: [{$ref: "#/components/parameters/branch"}]
      responses:
        "200":
          description: The review
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [head, stale, findings]
                properties:
                  branch: {type: string}
                  head: {type: string, description: The commit that was reviewed; empty if there is no review}
                  stale: {type: boolean, description: The branch has changed since}
                  missing: {type: array, items: {type: string}, description: Reviewers that have not answered}
                  findings: {type: array, items: {$ref: "#/components/schemas/Finding"}}
        default: {$ref: "#/components/responses/Error"}
  /api/findings/{id}/dismiss:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      summary: Record that a finding needs no fix
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, additionalProperties: false, required: [reason], properties: {reason: {type: string}}}}}
      responses:
        "200": {description: The finding, content: {application/json: {schema: {$ref: "#/components/schemas/Finding"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/commits:
    get:
      summary: A branch's own commits, newest first, as `git dex log --json` gives them
      parameters: [{$ref: "#/components/parameters/branch"}, {$ref: "#/components/parameters/limit"}]
      responses:
        "200": {description: The commits, content: {application/json: {schema: {type: array, items: {$ref: "#/components/schemas/LogEntry"}}}}}
        default: {$ref: "#/components/responses/Error"}
components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}
    query: {type: apiKey, in: query, name: token}
  parameters:
    id: {name: id, in: path, required: true, schema: {type: string}}
    name: {name: name, in: path, required: true, schema: {type: string}}
    branch: {name: branch, in: query, schema: {type: string}, description: By default the one that is checked out}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 50}}
  requestBodies:
    Verdict:
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            properties:
              revision: {type: string, description: "The `revision` that was read. If the draft has changed since, the reply is 409."}
              feedback: {type: string, description: Only for revise}
  responses:
    Run: {description: The run, content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
    Live: {description: The run is at work or waits for a person, content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
    Decided:
      description: The verdict was taken
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [plan, verdict]
            properties:
              plan: {type: string}
              verdict: {type: string, enum: [accept, reject, revise]}
              run: {type: string, description: The run that waited for it}
    Error:
      description: 400 wrong input or settings, 401 no token, 403 foreign Host or Origin, 404, 405, 409 not in that state, 413 too large, 500, 503 stopping
      content: {application/json: {schema: {type: object, additionalProperties: false, required: [error], properties: {error: {type: string, description: What happened and what to do}}}}}
  schemas:
    Strings: {type: array, items: {type: string}}
    Result: {type: string, enum: [COMPLETE, NEEDS_FIXES, INCOMPLETE, INTERRUPTED]}
    Start:
      type: object
      additionalProperties: false
      description: Give either `prompt` or `plan`.
      properties:
        prompt: {type: string, description: What to plan and build}
        plan: {type: string, description: A plan's name or file}
        agent: {type: string, description: "As for --cli, and not remembered"}
        model: {type: string, description: "MODEL[:EFFORT]; needs `agent`"}
        branch: {type: string, description: By default dex/PLAN. It must not be checked out.}
        box: {type: string, description: "A box that the server's settings describe, or `local`. By default dex.box."}
        "yes": {type: boolean, description: Accept the first draft and ask no questions}
        noReview: {type: boolean}
        noFix: {type: boolean}
        allowFailing: {type: boolean}
        detach: {type: boolean, description: "Reply once the run has started, not once it has ended or waits"}
    Run:
      type: object
      additionalProperties: false
      required: [id, command, started, seconds, calls, usage, commits]
      properties:
        id: {type: string}
        command: {type: string}
        plan: {type: string}
        branch: {type: string}
        started: {type: string, format: date-time}
        seconds: {type: number}
        result: {description: Absent while the run is live, allOf: [{$ref: "#/components/schemas/Result"}]}
        calls: {type: integer}
        usage: {$ref: "#/components/schemas/Usage"}
        commits: {type: array, items: {$ref: "#/components/schemas/Commit"}}
        callList: {type: array, items: {$ref: "#/components/schemas/Call"}}
        cancellable: {type: boolean, description: "It is live, and this server started it"}
        waiting:
          type: object
          additionalProperties: false
          required: [for]
          properties:
            for: {type: string, enum: [approval, answers]}
            plan: {$ref: "#/components/schemas/Plan"}
            questions: {$ref: "#/components/schemas/Strings"}
        summary:
          type: object
          description: How a run of this server ended, as `git dex run --json` gives it
          properties:
            groups: {type: array, items: {$ref: "#/components/schemas/Group"}}
            review: {type: object, properties: {result: {$ref: "#/components/schemas/Result"}, findings: {type: array, nullable: true, items: {$ref: "#/components/schemas/Finding"}}}}
            problems: {type: array, items: {type: object, required: [result, text], properties: {result: {$ref: "#/components/schemas/Result"}, text: {type: string}, output: {type: string}}}}
            next: {type: string, description: The command to type next}
    Event:
      type: object
      required: [time, type]
      properties:
        time: {type: string, format: date-time}
        type: {type: string, description: "run.started (again when the plan or branch is known), run.finished, group, call.started, call.activity, call.text, call.finished, check.started, check.finished, landed, debate.turn, screenshot, note or warning. Ignore any other."}
        task: {type: string}
        text: {type: string}
        run: {$ref: "#/components/schemas/Run"}
        group: {$ref: "#/components/schemas/Group"}
        call: {$ref: "#/components/schemas/Call"}
        check: {$ref: "#/components/schemas/Check"}
        commit: {$ref: "#/components/schemas/Commit"}
        image: {type: object, properties: {name: {type: string}, width: {type: integer}, height: {type: integer}}}
        turn: {type: object, properties: {round: {type: integer}, rounds: {type: integer}, agent: {type: string}, move: {type: string}, tasks: {type: integer}}}
    Plan:
      type: object
      additionalProperties: false
      required: [name, title, branch, approved, checks, groups, text, revision]
      properties:
        name: {type: string}
        title: {type: string}
        branch: {type: string}
        approved: {type: boolean}
        checks: {$ref: "#/components/schemas/Strings"}
        groups: {type: array, items: {$ref: "#/components/schemas/Group"}}
        text: {type: string, description: Markdown}
        revision: {type: string, description: A digest of the text}
    Group:
      type: object
      required: [id, title, state, depends, agent, checks]
      properties:
        id: {type: string}
        title: {type: string}
        state: {type: string, enum: [open, running, done, failed, blocked]}
        depends: {$ref: "#/components/schemas/Strings"}
        agent: {type: string}
        checks: {$ref: "#/components/schemas/Strings"}
        commit: {type: string}
        reason: {type: string}
        ref: {type: string, description: Holds work that has not landed}
    Call:
      type: object
      required: [id, role, agent]
      properties:
        id: {type: integer}
        role: {type: string}
        agent: {type: string}
        task: {type: string}
        reviewer: {type: string}
        seconds: {type: number}
        usage: {$ref: "#/components/schemas/Usage"}
        failure: {type: string}
    Usage:
      type: object
      required: [input, cached, output, cost]
      properties: {input: {type: integer}, cached: {type: integer}, output: {type: integer}, cost: {type: number, description: US dollars}}
    Check:
      type: object
      required: [command, tree, passed]
      properties: {command: {type: string}, tree: {type: string}, passed: {type: boolean}, seconds: {type: number}, remembered: {type: boolean}}
    Commit: {type: object, required: [id, subject], properties: {id: {type: string}, subject: {type: string}}}
    Finding:
      type: object
      required: [id, reviewers, severity, file, line, title, detail, status]
      properties:
        id: {type: string}
        reviewers: {$ref: "#/components/schemas/Strings"}
        severity: {type: string, enum: [critical, major, minor]}
        file: {type: string}
        line: {type: integer}
        title: {type: string}
        detail: {type: string}
        status: {type: string, enum: [open, fixed, rejected, dismissed]}
        confirmed: {type: boolean}
        reason: {type: string}
        misplaced: {type: string}
        hunk: {type: string, description: "Only from `GET /api/findings`: the unified diff around the line, from its `@@` header. Absent if no hunk holds the line."}
        excerpt: {type: string, description: "In place of `hunk`: numbered lines of the file"}
    LogEntry:
      type: object
      required: [id, subject, author, date, groups, agents, checks, usage, findings]
      properties:
        id: {type: string}
        subject: {type: string}
        author: {type: string}
        date: {type: string, format: date-time}
        groups: {type: array, items: {type: object, properties: {plan: {type: string}, id: {type: string}, title: {type: string}}}}
        agents: {$ref: "#/components/schemas/Strings"}
        fixes: {$ref: "#/components/schemas/Strings"}
        checks: {type: array, items: {$ref: "#/components/schemas/Check"}}
        earlierChecks: {type: array, items: {$ref: "#/components/schemas/Check"}}
        usage: {$ref: "#/components/schemas/Usage"}
        findings: {type: array, items: {$ref: "#/components/schemas/Finding"}}
