using System.Collections.Generic;
using System.IO;
using UnityEngine;
using UnityEngine.Events;

namespace Townsfolk
{
    /// <summary>One set of models for any number of NPCs. They load in the background from Start on.</summary>
    public sealed class TownsfolkEngine : MonoBehaviour
    {
        [Tooltip("A bundle's folder, within StreamingAssets.")]
        public string bundle = "models";

        [Tooltip("CPU threads while a model runs. 0 leaves it to Townsfolk.")]
        public int threads;

        [Tooltip("A step of loading, and how far it has come from 0 to 1.")]
        public UnityEvent<string, float> progressed = new UnityEvent<string, float>();

        public UnityEvent loaded = new UnityEvent();
        public UnityEvent<string> failed = new UnityEvent<string>();

        /// <summary>Further settings, to be given before the engine is first used.</summary>
        public Dictionary<string, object> Settings { get; } = new Dictionary<string, object>();

        Engine engine;
        Request loading;

        // It starts on first use, so the order in which components start does not matter.
        internal Engine Started()
        {
            if (threads > 0) Settings["threads"] = threads;
            return engine ?? (engine = Engine.Start(Path.Combine(Application.streamingAssetsPath, bundle), Settings));
        }

        void Start()
        {
            try { loading = Started().Load(); }
            catch (TownsfolkException error) { Fail(error.Message); }
        }

        void Update()
        {
            if (loading == null || !loading.Poll(out RequestEvent next)) return;
            if (next.Kind == EventKind.Done) loaded.Invoke();
            if (next.Kind == EventKind.Failed) Fail(next.Text);
            if (next.Kind == EventKind.Progress)
                progressed.Invoke(next.Text, (float)(next.Data["done"].Real / System.Math.Max(1, next.Data["total"].Real)));
        }

        void Fail(string message)
        {
            Debug.LogError("Townsfolk: " + message, this);
            failed.Invoke(message);
        }

        void OnDestroy()
        {
            loading?.Dispose();
            loading = null;
            engine?.Dispose();
        }
    }
}
