import { Agent, setGlobalDispatcher } from "undici";

// workerd closes a connection that is idle for 5 s. On a busy machine, `fetch` may reuse it before it has noticed.
setGlobalDispatcher(new Agent({ pipelining: 0 }));
