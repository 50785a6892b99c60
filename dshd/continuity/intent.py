"""Whether a message asks where the work stands, sets a task, or does both. No I/O."""

import re
from typing import Literal

Intent = Literal["state", "mixed", "task"]

WHO = r"(?:we|i|you)"
WHEN = r"(?: (?:last time|last session|yesterday|earlier|before|so far|now|again|last|here|on (?:this|that|it)))*"
ABOUT_PROGRESS = re.compile(
    rf"\b(?:where (?:were|was|are|am) {WHO}(?: (?:at|up to))?"
    rf"|where (?:did|do|had) {WHO} (?:leave off|leave it|stop|get to|end up|stand)"
    rf"|where {WHO} (?:left off|stopped|were|got to)|how far (?:did|have|are) {WHO}(?: get| got| come| along)?"
    rf"|what (?:were|was|are|have) {WHO}(?: been)? (?:doing|working on|done|up to)"
    rf"|what did {WHO} (?:do|work on|finish|get done)"
    r"|what(?:'s| is| was) (?:the |our )?(?:current |latest )?"
    r"(?:status|progress|state of (?:play|things))(?! (?:code|bar|of|field))"
    r"|what(?:'s| is) (?:still )?(?:left|remaining|next|pending)(?: to do)?|what remains"
    r"|how(?:'s| is) (?:it going|the progress)"
    r"|catch me up|(?:a )?(?:quick )?(?:recap|status update|progress update)|any progress|^(?:status|progress)$)"
    rf"{WHEN}"
    r"|(?:做|干|进行|弄|搞|写|改|聊|说|停)[到在]哪(?:儿|里|一?步)?|到哪一?步|(?:进度|进展)(?:如何|怎么?样|到哪|是什么|呢|$)"
    r"|(?:上次|上回|之前|昨天|刚才)(?:我们|咱们|我|你)?都?在?(?:做|干|忙|改)了?些?(?:什么|啥)"
    r"|还(?:剩|差|有)下?(?:什么|啥|哪些)(?:没做完?|没完成|要做)?"
    r"|(?:当前|现在|目前)的?(?:是?什么)?(?:状态|进度)(?:如何|怎么?样|是什么)?$"
)
RESUMING = re.compile(
    r"^(?:continue|carry on|go on|resume|keep going|继续|接着[做来干]?)吧?$|(?:继续|接着)(?:上次|上回|之前|昨天)"
)
FILLER = re.compile(
    r"\b(?:hi|hey|hello|good morning|ok|okay|so|well|please|thanks|sorry|remind me|tell me|give me|can you"
    r"|could you|i forgot|i'm back|just|exactly|and|do you remember)\b"
    r"|你好|早上好|请问?|麻烦|告诉我|帮我|看看|一下|还记得|我忘了|我们|咱们|我|你|上一?次|上回|之前|昨天|刚才|现在|目前|当前|项目|工作|任务"
    r"|来着|[的了呢啊呀吗吧嗨]|[\W_]"
)
CLAUSE_END = re.compile(r"[.?!,;\n。？！，；]")
MAX_CHARS = 2000


def classify(message: str) -> Intent:
    clauses = [" ".join(clause.split()) for clause in CLAUSE_END.split(message[:MAX_CHARS].lower().replace("’", "'"))]
    rest = [ABOUT_PROGRESS.sub(" ", clause) for clause in clauses]
    if rest == clauses:
        return "mixed" if any(map(RESUMING.search, clauses)) else "task"
    return "mixed" if any(FILLER.sub("", clause) for clause in rest) else "state"
