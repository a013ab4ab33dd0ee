import Refresh from "react-refresh/runtime";

Refresh.injectIntoGlobalHook(window);

export default Refresh;
