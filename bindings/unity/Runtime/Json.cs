using System.Collections.Generic;
using System.Globalization;
using System.Text;

namespace Townsfolk
{
    /// <summary>A result or an event. What is absent reads as null, 0, false or empty, and never throws.</summary>
    public sealed class Json
    {
        static readonly Json Null = new Json(null);

        readonly object value;

        Json(object value)
        {
            this.value = value;
        }

        public bool IsNull => value == null;
        public string Text => value as string;
        public long Number => value as long? ?? (long)Real;
        public double Real => value as double? ?? value as long? ?? 0;
        public bool Flag => value as bool? ?? false;
        public IReadOnlyList<Json> Items => value as List<Json> ?? new List<Json>();
        public IReadOnlyDictionary<string, Json> Entries => value as Dictionary<string, Json> ?? new Dictionary<string, Json>();

        public Json this[string key] => Entries.ContainsKey(key) ? Entries[key] : Null;
        public Json this[int index] => index >= 0 && index < Items.Count ? Items[index] : Null;

        // It reads only what the library wrote, which is sound and has no spaces between values.
        internal static Json Parse(string text)
        {
            int at = 0;
            return ReadValue(text, ref at);
        }

        static Json ReadValue(string text, ref int at)
        {
            if (text[at] == '"') return new Json(ReadString(text, ref at));
            if (text[at] == '[')
            {
                var items = new List<Json>();
                while (HasMore(text, ref at, ']')) items.Add(ReadValue(text, ref at));
                return new Json(items);
            }
            if (text[at] == '{')
            {
                var entries = new Dictionary<string, Json>();
                while (HasMore(text, ref at, '}'))
                {
                    string key = ReadString(text, ref at);
                    at++;
                    entries[key] = ReadValue(text, ref at);
                }
                return new Json(entries);
            }
            int start = at;
            while (at < text.Length && ",]}".IndexOf(text[at]) < 0) at++;
            string word = text.Substring(start, at - start);
            if (word == "null") return Null;
            if (word == "true" || word == "false") return new Json(word == "true");
            if (long.TryParse(word, NumberStyles.Integer, CultureInfo.InvariantCulture, out long whole)) return new Json(whole);
            return new Json(double.Parse(word, CultureInfo.InvariantCulture));
        }

        // Steps over an opening bracket or a comma, and over the closing bracket if that is next.
        static bool HasMore(string text, ref int at, char closing)
        {
            if (text[at] != closing) at++;
            if (text[at] != closing) return true;
            at++;
            return false;
        }

        static string ReadString(string text, ref int at)
        {
            var read = new StringBuilder();
            for (at++; text[at] != '"'; at++)
            {
                if (text[at] != '\\') read.Append(text[at]);
                else if (text[++at] != 'u') read.Append("\"\\/\b\f\n\r\t"["\"\\/bfnrt".IndexOf(text[at])]);
                else
                {
                    read.Append((char)int.Parse(text.Substring(at + 1, 4), NumberStyles.HexNumber));
                    at += 4;
                }
            }
            at++;
            return read.ToString();
        }
    }
}
