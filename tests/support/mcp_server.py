"""An MCP server over standard input and output, with as many tools as its argument says."""

import json
import sys

TOOLS = [
    {"name": f"find_{number}", "description": f"Finds thing {number}. " * 40, "inputSchema": {"type": "object"}}
    for number in range(int(sys.argv[1]))
]

for line in sys.stdin:
    request = json.loads(line)
    results = {
        "initialize": {
            "protocolVersion": request.get("params", {}).get("protocolVersion"),
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "test", "version": "1"},
            "instructions": "Use this server to find things.",
        },
        "tools/list": {"tools": TOOLS},
        "tools/call": {"content": [{"type": "text", "text": "Found."}]},
    }
    if "id" in request:
        print(
            json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": results.get(request["method"], {})}),
            flush=True,
        )
