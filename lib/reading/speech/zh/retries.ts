/** How a user speaks of another try, in Chinese. Each pattern is for one clause. */
export const retries = {
  /** "别再跑了。" */
  forbids:
    /(?:不要|不许|不許|不准|不用|禁止|停止|[别別])(?:重[试試跑复複]|再(?:去|次)?(?:重?[试試跑]|[尝嘗][试試]|[执執运運]行|用|推|部署|[调調]用))/,
  /** "再试一次", "我装好了。" */
  invites: /[再重][试試跑]|[装裝]好|安[装裝]|修好|[启啟][动動]|[创創]建/,
  /** "这里没装 jq", which invites nothing. */
  denies: /不要|不用|不能|不[许許准]|禁止|[没沒未]|(?<![特分区區级級识識])[别別]/,
};
