import { type Language, list } from './roles.ts';

/** Words of Taiwan and Hong Kong usage. Whatever differs only in its characters is in zh-hans.ts. */
export const traditional: Language = {
  hold: list('請稍待, 稍待, 稍待片刻, 等我一下下'),
  look: list('搜尋, 檢視, 查閱, 偵錯, 擷取, 載入, 登入, 連線'),
  run: list('建置'),
  change: list(
    '儲存, 存檔, 產生, 產出, 匯出, 匯入, 套用, 設定, 重設, 傳送, 寄出, 寄送, 送出, 轉寄, 佈署, 發佈, 重開, 建檔, 彙整, 實作, 砍, 排程, 轉檔, 退費, 匯款, 訂位',
  ),
  compose: list('產生, 產出, 彙整, 實作'),
  lapse: list('跳票, 逾時, 當機, 當掉, 唯讀'),
  stores: list('儲存, 存檔, 匯出, 產生, 產出'),
  file: list('儲存, 存檔, 檔案, 資料夾, 試算表'),
  message: list('傳送, 寄出, 寄送, 轉寄, 訊息, 簡訊, 信件'),
  calendar: list('行事曆, 排程'),
  order: list('退費, 匯款, 訂位'),
  release: list('佈署, 發佈, 伺服器'),
  record: list('資料庫, 資料, 紀錄, 帳號, 帳戶'),
};

/** Pairs of a Traditional character and its Simplified form, for the characters that the phrase lists use. */
export const characterPairs = `
  並并 佈布 併并 來来 係系 倉仓 個个 們们 偵侦 備备 傳传 僅仅 價价 儘尽 優优 儲储 兒儿 兩两 冊册 凍冻 別别 刪删 則则 剛刚
  創创 動动 務务 匯汇 區区 參参 員员 問问 啓启 啟启 單单 嗎吗 嘗尝 團团 執执 報报 壓压 夾夹 妳你 學学 實实 審审 寫写 將将
  尋寻 對对 導导 屆届 師师 帳账 幫帮 幹干 幾几 庫库 廠厂 彙汇 後后 復复 應应 戶户 掃扫 掛挂 換换 撈捞 擇择 擔担 據据 擬拟
  擴扩 擷撷 敗败 數数 斷断 於于 時时 暫暂 會会 條条 構构 標标 樣样 機机 檔档 檢检 權权 歷历 歸归 殺杀 沒没 測测 準准 滾滚
  潤润 潰溃 濾滤 瀏浏 為为 無无 煩烦 爲为 獲获 現现 產产 畢毕 畫画 異异 當当 發发 盡尽 盤盘 確确 碼码 稱称 穫获 簡简 籤签
  紀纪 約约 級级 紹绍 結结 絕绝 給给 統统 綁绑 經经 綠绿 綫线 維维 網网 綴缀 緊紧 線线 編编 練练 縮缩 總总 繪绘 繫系 繼继
  續续 羣群 習习 聯联 聲声 腳脚 臺台 舉举 萬万 著着 蓋盖 薦荐 處处 號号 補补 裝装 製制 複复 覆复 見见 視视 親亲 覺觉 覽览
  觸触 訂订 計计 訊讯 訓训 記记 設设 許许 訴诉 註注 詢询 試试 話话 該该 認认 誤误 說说 説说 調调 請请 論论 講讲 謝谢 證证
  識识 譯译 議议 讀读 變变 讓让 貝贝 貨货 費费 貼贴 資资 賬账 趕赶 較较 載载 輪轮 輸输 轉转 辦办 迴回 這这 連连 週周 進进
  運运 過过 遞递 遷迁 選选 遺遗 還还 邊边 郵邮 釋释 銀银 銷销 錄录 錯错 錶表 鍾钟 鎖锁 長长 閉闭 開开 間间 閱阅 閲阅 關关
  隊队 隨随 隻只 靜静 頂顶 順顺 須须 預预 頭头 題题 類类 饋馈 馬马 騎骑 驗验 驟骤 體体 麵面 麼么 點点`;
